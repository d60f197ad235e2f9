const BASE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f4f6f9, #0d131c);
  --card: light-dark(#fff, #151d29);
  --line: light-dark(#dde3ea, #283446);
  --text: light-dark(#172231, #e4eaf2);
  --quiet: light-dark(#566476, #9cabbf);
  --link: light-dark(#135fc2, #7ab7ff);
  --wash: light-dark(#edf1f6, #1f2a3a);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
.good { --tone: light-dark(#11693a, #56d38b); --fill: light-dark(#1f9d57, #3fbf77) }
.bad { --tone: light-dark(#b31f2b, #ff9a9a); --fill: light-dark(#dd3542, #ff6b6b) }
.busy { --tone: var(--link); --fill: light-dark(#2a7de8, #58a2fb) }
.wait { --tone: light-dark(#835100, #f0c060); --fill: light-dark(#cf8300, #e5a92e) }
.idle { --tone: var(--quiet); --fill: light-dark(#8592a3, #75859b) }
.done { --tone: light-dark(#6a39c4, #c5aaff); --fill: light-dark(#8957e5, #a982f7) }
.good, .bad, .busy, .wait, .idle, .done { --tint: color-mix(in srgb, var(--fill) 13%, var(--card)) }

* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere }
a { color: var(--link); text-underline-offset: 2px; text-decoration-color: color-mix(in srgb, currentColor 40%, transparent) }
a:hover { text-decoration: underline }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
h1 { margin: 0; font-size: 1.55rem; line-height: 1.25; letter-spacing: -.015em }
h2 { margin: 0; font-size: 1rem }
button, input { font: inherit }
code, pre, .sha { font: .86em var(--mono) }
code { padding: .1em .35em; border-radius: 5px; background: var(--wash); color: var(--text); box-decoration-break: clone }
a > code { color: var(--link) }
pre { margin: 0; padding: .9rem 1rem; line-height: 1.6; width: max-content; min-width: 100% }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal }
th, td { padding: .55rem 1rem; text-align: left }
th { font-weight: 600 }
thead th { color: var(--quiet); font-size: .86rem; font-weight: 500 }
tbody tr { border-top: 1px solid var(--line) }
.quiet { color: var(--quiet); font-size: .88rem; font-weight: 400 }
.quiet a { color: inherit }
.grow { flex: 1 1 12rem; min-width: 0 }
.spread { display: flex; justify-content: space-between; gap: 1rem }
.padded { margin: 0; padding: .9rem 1rem }
.scroll { overflow-x: auto; outline-offset: -2px }
.plain, .title { text-decoration: none }
.title { color: var(--text); font-weight: 600 }
a.title:hover { color: var(--link) }
`;

const FRAME = `
.column { max-width: 76rem; margin: 0 auto; padding: 0 1.25rem }
.skip { position: absolute; top: -4rem; left: 1rem; padding: .5rem 1rem; background: var(--card) }
.skip:focus { top: .5rem }
.top { color-scheme: dark; background: #0f2440; color: #dce7f5 }
.top .column { display: flex; flex-wrap: wrap; align-items: center; gap: .25rem 1.4rem; min-height: 3.25rem }
.top a, .top button { padding: .25rem 0; border: 0; background: none; color: inherit; text-decoration: none; cursor: pointer }
.top a:hover, .top button:hover { color: #fff; text-decoration: underline }
.top .brand { display: flex; align-items: center; gap: .55rem; color: #fff; font-size: 1.1rem; font-weight: 700 }
.account { margin-left: auto }
.account button { margin-left: .6rem }
.repo { background: var(--card); border-bottom: 1px solid var(--line) }
.repo .column { display: flex; flex-wrap: wrap; align-items: center; gap: 0 2rem }
.repo a { color: var(--text); text-decoration: none }
.repo .name { display: flex; align-items: center; gap: .5rem; padding: .6rem 0; font-size: 1.05rem }
.tabs { display: flex; flex: 1 0 auto; gap: 1.4rem; max-width: 100%; white-space: nowrap }
.tabs a { padding: .75rem 0 .65rem; border-bottom: 2px solid transparent; color: var(--quiet) }
.tabs a:hover { color: var(--text) }
.tabs [aria-current=true] { border-color: var(--link); color: var(--text); font-weight: 600 }
.tabs .away { margin-left: auto }
.heading { display: flex; flex-wrap: wrap; align-items: start; gap: .75rem 1rem; margin: 1.6rem 0 1.25rem }
.heading .grow { flex-basis: 24rem }
.number { color: var(--quiet); font-weight: 400; white-space: nowrap }
.facts { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem .6rem; margin-top: .5rem; color: var(--quiet) }
.split { display: grid; grid-template-columns: minmax(0, 1fr) 23rem; gap: 0 1.25rem }
.split.even { grid-template-columns: repeat(2, minmax(0, 1fr)) }
footer.column { display: flex; justify-content: end; gap: 1.5rem; padding-block: .5rem 2rem; color: var(--quiet); font-size: .86rem }
footer a { color: inherit }
`;

const PARTS = `
.card { margin-bottom: 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); box-shadow: 0 1px 2px #0f24400d; overflow: hidden }
.card > header { display: flex; align-items: baseline; justify-content: space-between; gap: 1rem; padding: .75rem 1rem; border-bottom: 1px solid var(--line) }
.card > header > :not(h2) { flex: none; font-size: .88rem }
.rows { margin: 0; padding: 0; list-style: none }
.rows > li { display: flex; align-items: start; gap: .3rem .7rem; padding: .7rem 1rem }
.rows > li + li { border-top: 1px solid var(--line) }
.rows > li > .icon { margin-top: .2rem }
.rows > li > .tag { flex: none; width: 3.9rem; text-align: center }
.end { display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: .3rem; flex: none; max-width: 48%; min-height: 1.4rem; color: var(--quiet); font-size: .88rem }
.next { display: block; margin-top: .15rem; font-size: .93rem }
.next::before { content: "→ " / "" }
.steps { margin: .4rem 0 0; padding-left: 1.1rem; color: var(--text) }
.steps li + li { margin-top: .2rem }
.icon { flex: none; width: 16px; height: 16px; vertical-align: -3px }
.icon circle { fill: var(--fill) }
.icon path { fill: none; stroke: var(--card); stroke-width: 1.7; stroke-linecap: round; stroke-linejoin: round }
.badge, .tag, .filter { border-radius: 1rem; background: var(--tint); color: var(--tone) }
.badge { display: inline-flex; align-items: center; gap: .4rem; padding: .2rem .7rem .2rem .45rem; font-size: .88rem; font-weight: 600; white-space: nowrap }
.tag { display: inline-block; padding: .08rem .55rem; font-size: .78rem; font-weight: 500 }
.banner { display: flex; gap: .8rem; margin-bottom: 1.25rem; padding: 1rem; border: 1px solid color-mix(in srgb, var(--tone) 35%, var(--card)); border-radius: 10px; background: var(--tint) }
.banner > .icon { width: 24px; height: 24px }
.banner strong { color: var(--tone); font-size: 1.05rem }
.empty { padding: 1.75rem 1.25rem; text-align: center }
.empty p { max-width: 30rem; margin: .35rem auto 0; color: var(--quiet); font-size: .92rem }
.notice { max-width: 34rem; margin: 12vh auto; padding: 2rem 2rem 1rem }
.button { display: inline-block; padding: .4rem .9rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: var(--text); font-weight: 500; text-decoration: none; white-space: nowrap; cursor: pointer }
.button:hover { border-color: var(--quiet); text-decoration: none }
.button.primary { border-color: transparent; background: #1864c8; color: #fff }
.pager { display: flex; justify-content: end; gap: .5rem; padding: .7rem 1rem; border-top: 1px solid var(--line) }
.search { display: flex; gap: .5rem; max-width: 32rem }
.search input { flex: 1; min-width: 0; padding: .45rem .8rem; border: 1px solid var(--quiet); border-radius: 8px; background: var(--card); color: inherit; font-size: 16px }
.filters { display: flex; flex-wrap: wrap; gap: .4rem; padding: .75rem 1rem; border-bottom: 1px solid var(--line) }
.filter { padding: .2rem .7rem; font-size: .86rem; text-decoration: none }
.filter[aria-current=true] { background: var(--tone); color: var(--card) }
.place { flex: none; width: 1.6rem; border-radius: 50%; background: var(--wash); font-size: .86rem; font-weight: 700; line-height: 1.6rem; text-align: center }
.prose { min-width: 0 }
.prose > :first-child { margin-top: 0 }
.prose > :last-child { margin-bottom: 0 }
.prose :is(h1, h2, h3, h4) { margin: 1rem 0 .4rem; font-size: .95rem }
.prose :is(ul, ol) { padding-left: 1.2rem }
.prose :is(th, td) { padding: .45rem .8rem .45rem 0; vertical-align: top; overflow-wrap: anywhere }
summary { padding: .7rem 1rem; border-top: 1px solid var(--line); cursor: pointer }
.prose pre { width: auto; border-radius: 8px; background: var(--wash); white-space: pre-wrap }
.prose pre code { padding: 0; font-size: 1em }
`;

const CHARTS = `
.signs { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 2px }
.signs > :is(a, span) { display: grid; place-items: center; width: 26px; height: 26px; border-radius: 50% }
.signs > a:hover { background: var(--wash) }
.history { white-space: nowrap }
.history .icon { width: 18px; height: 18px }
.history td { padding-block: .3rem }
.history .signs { display: flex; flex-wrap: nowrap; margin-left: -4px }
.history tr > :first-child { position: sticky; left: 0; width: 30%; background: var(--card) }
.history thead th { vertical-align: top }
.meter { display: block; width: 100%; height: 6px; margin-top: .3rem; border-radius: 3px; background: var(--wash); fill: var(--link) }
.ticks { display: flex; align-items: end; gap: 2px; height: 1.3rem }
.ticks i { width: 5px; height: 55%; border-radius: 2px; background: var(--fill) }
.ticks .bad { height: 100% }
.graph { display: block; margin: .4rem auto }
.log > .scroll { display: flex; flex-direction: column-reverse; max-height: 70vh }
.edge { fill: none; stroke: var(--quiet); stroke-width: 1.5; opacity: .55 }
.node, .node:hover { text-decoration: none }
.node rect { fill: var(--tint); stroke: var(--tone); stroke-opacity: .4 }
.node:is(:hover, [aria-current=true]) rect { stroke-width: 2; stroke-opacity: 1 }
.node text { fill: var(--quiet); font-size: 12px }
.node .job { fill: var(--text); font-size: 14px; font-weight: 600 }
.timeline tbody th { min-width: min(12rem, 28vw); overflow-wrap: anywhere }
.timeline th a { display: flex; align-items: center; gap: .5rem; color: inherit; text-decoration: none }
.timeline :is(td:last-child, thead th:last-child) { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.track { width: 75% }
.track svg { display: block; width: 100%; height: 20px; overflow: visible }
.track rect { fill: var(--fill) }
.track line { stroke: var(--quiet); stroke-dasharray: 2 4 }
.commands :is(th, td) { padding-block: .7rem; vertical-align: top }
.commands th code { display: block; width: fit-content; margin-bottom: .25rem; overflow-wrap: anywhere }
.commands th code:first-child { font-weight: 700 }
.commands tbody th { width: 27% }
.who { width: 24%; color: var(--quiet); font-size: .92rem }
.numbered { padding-inline: 0; counter-reset: line }
.numbered > * { display: block; padding-right: 1rem; counter-increment: line }
.numbered > ::before { content: counter(line); display: inline-block; width: 3rem; margin-right: 1rem; color: var(--quiet); text-align: right }
.numbered mark { background: light-dark(#fde3e4, #4a2026); color: inherit; font-weight: 700 }
`;

const ADAPTATIONS = `
@media (prefers-reduced-motion: no-preference) {
  .icon.busy path { transform-box: fill-box; transform-origin: center; animation: turn 1.4s linear infinite }
  @keyframes turn { to { rotate: 1turn } }
}
@media (max-width: 60rem) {
  .split, .split.even { grid-template-columns: minmax(0, 1fr) }
}
@media (max-width: 40rem) {
  .column { padding-inline: .75rem }
  .wide, .end:has(.kind), .tabs .away, .commands thead { display: none }
  .top .column, .tabs { column-gap: 1rem }
  .top { font-size: .92rem }
  h1 { font-size: 1.3rem }
  .rows > li { flex-wrap: wrap }
  .end:has(.tag, .sha, .signs, .badge) { justify-content: start; width: 100%; max-width: none; padding-left: 1.7rem }
  .place ~ .end:has(.badge) { padding-left: 2.3rem }
  .timeline :is(th, td) { padding-inline: .5rem }
  .timeline thead .spread > :nth-child(2) { display: none }
  .commands :is(tr, tbody th, td) { display: block; width: auto; padding: 0 }
  .commands tr { padding: .75rem 1rem }
  .commands tr:first-child { border: 0 }
  .who::before { content: "Who: " }
}
`;

export const STYLE = BASE + FRAME + PARTS + CHARTS + ADAPTATIONS;
