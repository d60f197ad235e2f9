export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f8fa, #11151b);
  --card: light-dark(#fff, #191f27);
  --tint: light-dark(#f0f3f6, #212933);
  --line: light-dark(#d8dee6, #333d4a);
  --text: light-dark(#1c2530, #e3e9f0);
  --muted: light-dark(#576372, #9daab9);
  --accent: light-dark(#0b5fc4, #79b4ff);
  --good: light-dark(#17753a, #5bcb7f);
  --bad: light-dark(#c2272f, #ff8c8c);
  --wait: light-dark(#8a5c00, #e6b950);
  --merged: light-dark(#7243cc, #bb9cff);
}
* { box-sizing: border-box; }
html { scroll-padding-top: 8rem; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
a { color: var(--accent); }
nav a, .row > a, .row b > a, h2 a { text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre { font: 0.85rem/1.5 ui-monospace, monospace; }
pre { margin: 0; overflow-x: auto; }
h1 { margin: 0 0 0.5rem; font-size: 1.6rem; line-height: 1.25; font-weight: 600; }
summary { cursor: pointer; }
.muted { color: var(--muted); font-weight: 400; }

header { background: var(--card); border-bottom: 1px solid var(--line); }
nav, .people, main { max-width: 76rem; margin: 0 auto; padding: 0.6rem 1rem; }
nav, .people, .buttons, .line { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem; }
nav { column-gap: 1.25rem; }
nav .muted, .line > .buttons { margin-left: auto; }
.brand { color: var(--text); font-weight: 700; }
.people { padding-top: 0; }
.people label { display: flex; gap: 0.5rem; align-items: center; padding: 0.25rem 0.7rem 0.25rem 0.5rem; border: 1px solid var(--line); border-radius: 8px; cursor: pointer; line-height: 1.25; }
.people label:has(:checked) { border-color: var(--accent); background: color-mix(in srgb, var(--accent) 10%, transparent); }
.people input { margin: 0; accent-color: var(--accent); }
.people small { display: block; color: var(--muted); }
main { padding-block: 1.5rem 4rem; }
.columns { display: grid; gap: 0 1.5rem; grid-template-columns: minmax(0, 1fr); align-items: start; }
@media (max-width: 40rem) {
  nav .muted, .people > span { width: 100%; }
  .people label { flex: 1 1 45%; }
}
@media (min-width: 60rem) {
  header { position: sticky; top: 0; z-index: 1; }
  .columns { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
  aside { position: sticky; top: 6.5rem; max-height: calc(100vh - 7rem); overflow-y: auto; }
}

.card { margin-top: 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px; overflow: hidden; }
.card > h2 { margin: 0; padding: 0.5rem 0.9rem; font-size: 0.9rem; background: var(--tint); }
.card.app > h2 { background: color-mix(in srgb, var(--accent) 12%, var(--card)); }
.card:target { outline: 2px solid var(--accent); }
.rows { margin: 0; padding: 0; list-style: none; }
.row { margin: 0; padding: 0.6rem 0.9rem; border-top: 1px solid var(--line); }
.event { margin: 0.5rem 0 0 1rem; padding-left: 0.8rem; border-left: 2px solid var(--line); color: var(--muted); font-size: 0.9rem; }
.event b { color: var(--text); }
.state, .label, .reaction { display: inline-block; padding: 0.05rem 0.6rem; border-radius: 1rem; font-size: 0.8rem; font-weight: 600; }
.state { padding: 0.15rem 0.8rem; color: var(--card); background: var(--muted); }
.state.open { background: var(--good); }
.state.closed { background: var(--bad); }
.state.merged { background: var(--merged); }
.label { color: var(--text); background: color-mix(in srgb, var(--label) 24%, var(--card)); border: 1px solid color-mix(in srgb, var(--label) 65%, var(--muted)); }
.reaction { margin: 0.5rem 0.3rem 0 0; background: var(--tint); border: 1px solid var(--line); }
.mark { display: inline-block; width: 1.1rem; text-align: center; font-weight: 700; color: var(--wait); }
.mark.passed { color: var(--good); }
.mark.failed { color: var(--bad); }

.markdown > :first-child { margin-top: 0; }
.markdown > :last-child, .markdown details > :last-child { margin-bottom: 0; }
.markdown :is(p, ul, ol, pre, table, details) { margin: 0.6rem 0; }
.markdown :is(ul, ol) { padding-left: 1.3rem; }
.markdown ul { list-style: disc; }
.markdown :is(h1, h2, h3, h4) { margin: 0.8rem 0 0.4rem; font-size: 1rem; }
.markdown code { padding: 0.1em 0.3em; border-radius: 4px; background: var(--tint); }
.markdown pre { padding: 0.6rem; background: var(--tint); border-radius: 6px; }
.markdown pre code { padding: 0; }
.markdown blockquote { margin: 0; padding-left: 0.8rem; border-left: 3px solid var(--line); color: var(--muted); }
.markdown table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal; }
.markdown :is(th, td) { padding: 0.25rem 0.5rem; border: 1px solid var(--line); text-align: left; }
.row > details > .markdown { margin-top: 0.5rem; font-size: 0.9rem; }
.lines { padding: 0.5rem 0; tab-size: 4; }
.lines > span { display: block; min-width: max-content; padding: 0 0.5rem; }
.lines a { display: inline-block; width: 2.5rem; margin-right: 1rem; text-align: right; color: var(--muted); text-decoration: none; user-select: none; }
.lines :target { background: color-mix(in srgb, var(--wait) 20%, transparent); }
.added { background: color-mix(in srgb, var(--good) 16%, transparent); }
.removed { background: color-mix(in srgb, var(--bad) 16%, transparent); }

textarea { display: block; width: 100%; margin-bottom: 0.6rem; padding: 0.6rem; resize: vertical; font: inherit; color: inherit; background: var(--page); border: 1px solid var(--line); border-radius: 6px; }
button { padding: 0.3rem 0.7rem; font: inherit; font-size: 0.85rem; font-weight: 600; color: inherit; background: var(--tint); border: 1px solid var(--line); border-radius: 6px; cursor: pointer; }
button:hover { border-color: var(--muted); }
button.primary { color: var(--card); background: var(--good); border-color: transparent; }
[aria-busy] button { cursor: progress; }
#notice { position: fixed; z-index: 2; inset: 6.5rem 1rem auto; width: fit-content; margin: 0 auto; padding: 0.7rem 1.1rem; color: var(--card); background: var(--bad); border-radius: 8px; white-space: pre-line; cursor: pointer; }
#notice:empty { display: none; }
`;
