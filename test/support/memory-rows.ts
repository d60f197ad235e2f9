const byBytes = (one, other) => Buffer.compare(Buffer.from(one), Buffer.from(other));

/** The store's tables in memory. Rows expire by `now`, which a test may move. */
export class MemoryRows {
  #tables = new Map();

  constructor(now) {
    this.now = now;
  }

  get(table, ids) {
    return ids.map((id) => this.#row(table, id)?.json ?? null);
  }

  list(table, { above, below, limit, reverse } = {}) {
    const ids = [...(this.#tables.get(table)?.keys() ?? [])]
      .filter((id) => above === undefined || byBytes(id, above) > 0)
      .filter((id) => below === undefined || byBytes(id, below) < 0)
      .sort(byBytes);
    return (reverse ? ids.reverse() : ids)
      .flatMap((id) => {
        const row = this.#row(table, id);
        return row ? [[id, row.json, row.expiresAt]] : [];
      })
      .slice(0, limit);
  }

  count(table) {
    return this.list(table).length;
  }

  tables() {
    return [...this.#tables.keys()];
  }

  write(changes, realNow) {
    const holds = ({ kind, table, id, json }) =>
      kind !== "require" || (this.#row(table, id)?.json ?? "") === json;
    if (!changes.every(holds)) return false;
    for (const { kind, table, id, json, expiresAt } of changes) {
      if (kind === "clear" || !this.#tables.has(table)) this.#tables.set(table, new Map());
      const rows = this.#tables.get(table);
      const expiry = expiresAt && this.now() + expiresAt - realNow;
      if (kind === "put") rows.set(id, { json, expiresAt: expiry });
      if (kind === "remove") rows.delete(id);
    }
    return true;
  }

  #row(table, id) {
    const row = this.#tables.get(table)?.get(id);
    return row && (row.expiresAt === 0 || row.expiresAt > this.now()) ? row : undefined;
  }
}
