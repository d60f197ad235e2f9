import { html, raw } from "hono/html";
import MarkdownIt from "markdown-it";
import { formatDuration } from "../../features/jobs/durations.ts";
import type { Login } from "../../model/people.ts";
import { dashboardPath } from "../../model/paths.ts";
import { DAY, HOUR, MINUTE } from "../../model/time.ts";
import { plural } from "../../text/markdown.ts";

export type Html = ReturnType<typeof html>;
export type Content = Html | string | number | false | undefined | Content[];

/** One request, as the views need it. */
export interface Visit {
  url: URL;
  /** The path in the App's public address, where a proxy serves it under one. */
  basePath: string;
  now: number;
  login: Login | undefined;
  canSignIn: boolean;
}

export type Tone = "good" | "bad" | "busy" | "wait" | "idle" | "done";

export interface Status {
  tone: Tone;
  label: string;
}

/** Each has a shape of its own, so that colour is never the only sign. */
export const GLYPHS: Record<Tone, string> = {
  good: "M4.8 8.2l2.2 2.2 4.2-4.6",
  bad: "M5.5 5.5l5 5m0-5l-5 5",
  busy: "M8 4.5a3.5 3.5 0 1 1-3.5 3.5",
  wait: "M8 4.5V8l2.3 1.6",
  idle: "M5 8h6",
  done: "M4.8 8.2l2.2 2.2 4.2-4.6",
};

function isWebUrl(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

const renderer = new MarkdownIt().disable("image");
renderer.validateLink = isWebUrl;

/** For the App's own Markdown, which holds users' text only in code spans. */
export function markdown(text: string): Html {
  return html`<div class="prose">${raw(renderer.render(text))}</div>`;
}

export function inline(text: string): Html {
  return raw(renderer.renderInline(text));
}

/** Jobs and other CI systems choose these addresses, so anything but http(s) stays text. */
export function linkOut(url: string | undefined, content: Content, style = ""): Html {
  return url && isWebUrl(url)
    ? html`<a class="${style}" href="${url}">${content}</a>`
    : html`<span class="${style}">${content}</span>`;
}

/** Without a label it only decorates. */
export function icon(tone: Tone, label?: string): Html {
  const meaning = label ? html`role="img" aria-label="${label}"` : html`aria-hidden="true"`;
  return html`<svg class="icon ${tone}" viewBox="0 0 16 16" ${meaning}>${label && html`<title>${label}</title>`}<circle cx="8" cy="8" r="8"/><path d="${GLYPHS[tone]}"/></svg>`;
}

export function badge({ tone, label }: Status): Html {
  return html`<span class="badge ${tone}">${icon(tone)}${label}</span>`;
}

export function tag(text: Content, tone: Tone = "idle"): Html {
  return html`<span class="tag ${tone}">${text}</span>`;
}

export function card(title: string, body: Content, aside?: Content): Html {
  return html`<section class="card"><header><h2>${title}</h2>${aside}</header>${body}</section>`;
}

export function empty(title: string, hint: Content): Html {
  return html`<div class="empty"><strong>${title}</strong><p>${hint}</p></div>`;
}

export function rows(items: readonly Content[]): Html {
  return html`<ul class="rows">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** A row's usual shape: a sign, a line with a quieter one under it, and something at the end. */
export function entry(sign: Content, main: Content, below?: Content, end?: Content): Html {
  return html`${sign}<div class="grow"><div>${main}</div>${below && html`<div class="quiet">${below}</div>`}</div>${end && html`<div class="end">${end}</div>`}`;
}

export function banner(tone: Tone, title: string, text: Content): Html {
  return html`<div class="banner ${tone}">${icon(tone)}<div><strong>${title}</strong><div>${text}</div></div></div>`;
}

/** What is wider than a phone scrolls by itself, also from the keyboard. */
export function scroller(name: string, content: Content): Html {
  return html`<div class="scroll" role="region" aria-label="${name}" tabindex="0">${content}</div>`;
}

export function joined(items: readonly Content[], separator = ", "): Content {
  return items.filter(Boolean).flatMap((item, index) => (index > 0 ? [separator, item] : [item]));
}

export function person(login: Login): Html {
  return html`<a href="${dashboardPath(login)}">${login}</a>`;
}

export function people(logins: readonly Login[], most = 8): Content {
  const left = logins.length - most;
  return joined([...logins.slice(0, most).map(person), left > 0 && `${left} more`]);
}

export function commit(repo: { url: string | undefined }, sha: string, length = 7): Html {
  return linkOut(repo.url && `${repo.url}/commit/${sha}`, sha.slice(0, length), "sha");
}

const UNITS = [
  [DAY, "day"],
  [HOUR, "hour"],
  [MINUTE, "minute"],
] as const;

export function ago(at: number, { now }: Visit): Html {
  const [size, unit] = UNITS.find(([least]) => now - at >= least) ?? [];
  const text = size && unit ? `${plural(Math.floor((now - at) / size), unit)} ago` : "just now";
  const date = new Date(at);
  return html`<time datetime="${date.toISOString()}" title="${date.toUTCString()}">${text}</time>`;
}

/** So far, if it is still going. Empty if it never began. */
export function duration(span: { startedAt?: number; finishedAt?: number }, visit: Visit): string {
  const { startedAt, finishedAt = visit.now } = span;
  return startedAt ? formatDuration(Math.max(finishedAt - startedAt, 0)) : "";
}

/** Links that move one list on, and leave the page's other parameters as they are. */
export function pager({ url }: Visit, parameter: string, next: string | undefined): Content {
  const linkTo = (label: string, cursor: string | undefined): Html => {
    const query = new URLSearchParams(url.search);
    if (cursor) query.set(parameter, cursor);
    else query.delete(parameter);
    return html`<a class="button" href="?${query.toString()}">${label}</a>`;
  };
  const links = [
    url.searchParams.has(parameter) && linkTo("First page", undefined),
    next && linkTo("Next page", next),
  ];
  return links.some(Boolean) && html`<div class="pager">${links}</div>`;
}
