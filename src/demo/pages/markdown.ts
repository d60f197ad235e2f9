import { html, raw } from "hono/html";
import MarkdownIt from "markdown-it";
import type { Html } from "./parts.ts";

const OPTIONS = { linkify: true, breaks: true };
const FOLD_TAG = /(<details(?: open)?>|<\/details>|<\/?summary>)/;

// Without images, no text can make the page load anything.
const plain = new MarkdownIt(OPTIONS).disable("image");
const withFolds = new MarkdownIt({ ...OPTIONS, html: true }).disable("image");

/** Drops hidden comments, keeps folds, and shows any other HTML as text. */
function keepFolds(source = ""): string {
  return source
    .replace(/<!--.*?-->/gs, "")
    .split(FOLD_TAG)
    .map((part, index) => (index % 2 === 1 ? part : plain.utils.escapeHtml(part)))
    .join("");
}

for (const rule of ["html_block", "html_inline"])
  withFolds.renderer.rules[rule] = (tokens, index) => keepFolds(tokens[index]?.content);

export function markdown(text: string, isByApp: boolean): Html {
  return html`<div class="markdown">${raw((isByApp ? withFolds : plain).render(text))}</div>`;
}
