import { html } from "hono/html";
import { buildPath } from "../../model/builds.ts";
import { shorten } from "../../text/markdown.ts";
import type { BuildView } from "../load/builds.ts";
import { type Content, duration, GLYPHS, scroller, type Visit } from "./parts.ts";
import { buildStatus } from "./status.ts";

const BOX = { width: 208, height: 52 };
const GAP = { x: 56, y: 16 };
const MARGIN = 16;
const NAME_LENGTH = 19;

interface Box {
  build: BuildView;
  x: number;
  y: number;
}

/** Columns of jobs, each to the right of all that it needs and near its parents. */
function arrange(builds: readonly BuildView[]): Map<string, Box> {
  const boxes = new Map<string, Box>();
  const names = new Set(builds.map(({ job }) => job));
  const wantedY = ({ needs }: BuildView): number => {
    const parents = needs.flatMap((need) => boxes.get(need)?.y ?? []);
    return parents.length > 0 ? parents.reduce((sum, y) => sum + y) / parents.length : MARGIN;
  };
  for (let x = MARGIN; ; x += BOX.width + GAP.x) {
    const column = builds.filter(
      ({ job, needs }) =>
        !boxes.has(job) && needs.every((need) => boxes.has(need) || !names.has(need)),
    );
    if (column.length === 0) return boxes;
    let free = MARGIN;
    for (const build of column.sort((one, other) => wantedY(one) - wantedY(other))) {
      const y = Math.max(free, Math.round(wantedY(build)));
      boxes.set(build.job, { build, x, y });
      free = y + BOX.height + GAP.y;
    }
  }
}

/** One that skips a column runs in the gap under its parent's row, and not through other boxes. */
function edge(from: Box, to: Box): Content {
  const [x1, y1] = [from.x + BOX.width, from.y + BOX.height / 2];
  const [x2, y2] = [to.x, to.y + BOX.height / 2];
  const curve = (x: number, start: number, end: number): string =>
    `C${x + GAP.x / 2} ${start} ${x + GAP.x / 2} ${end} ${x + GAP.x} ${end}`;
  const lane = from.y + BOX.height + GAP.y / 2;
  const path =
    x2 - x1 === GAP.x
      ? curve(x1, y1, y2)
      : `${curve(x1, y1, lane)}H${x2 - GAP.x}${curve(x2 - GAP.x, lane, y2)}`;
  return html`<path class="edge" d="M${x1} ${y1}${path}"/>`;
}

function node({ build, x, y }: Box, visit: Visit, currentId: string | undefined): Content {
  const { id, job, needs, isOptional } = build;
  const { tone, label } = buildStatus(build);
  const facts = [label, duration(build, visit), isOptional && "optional"]
    .filter(Boolean)
    .join(" · ");
  const name = `${job}: ${facts}${needs.length > 0 ? `. Needs ${needs.join(", ")}` : ""}`;
  return html`<a class="node ${tone}" href="${buildPath(id)}" aria-label="${name}" aria-current="${String(id === currentId)}">
    <title>${name}</title>
    <rect x="${x}" y="${y}" width="${BOX.width}" height="${BOX.height}" rx="8"/>
    <g class="icon ${tone}" transform="translate(${x + 12} ${y + 18})"><circle cx="8" cy="8" r="8"/><path d="${GLYPHS[tone]}"/></g>
    <text class="job" x="${x + 38}" y="${y + 22}">${shorten(job, NAME_LENGTH)}</text>
    <text x="${x + 38}" y="${y + 39}">${facts}</text>
  </a>`;
}

export function jobGraph(builds: readonly BuildView[], visit: Visit, currentId?: string): Content {
  const byName = arrange(builds);
  const boxes = [...byName.values()];
  const edges = boxes.flatMap((to) =>
    to.build.needs.flatMap((need) => byName.get(need) ?? []).map((from) => edge(from, to)),
  );
  const width = Math.max(0, ...boxes.map(({ x }) => x)) + BOX.width + MARGIN;
  const height = Math.max(0, ...boxes.map(({ y }) => y)) + BOX.height + MARGIN;
  const nodes = boxes.map((box) => node(box, visit, currentId));
  return scroller(
    "Job graph",
    html`<svg class="graph" width="${width}" height="${height}">${edges}${nodes}</svg>`,
  );
}
