/** Colours, type, layout and controls. A tone's class sets `--tone` for text, `--mark` for shapes and `--tint` behind. */
export const BASE_STYLES: string = `
:root {
  --page: #f5f6f8; --card: #fff; --inset: #f3f4f7; --line: #e0e3e9; --edge: #aab1be;
  --ink: #191d26; --quiet: #5a6373; --accent: #3556d4; --on-solid: #fff;
  --good: #14753f; --wait: #8a5a00; --warn: #b2440a; --bad: #c0262d; --busy: #3556d4; --idle: #5a6373;
  --wait-mark: #c48a00; --warn-mark: #e2621b;
  --good-tint: #e6f5ec; --wait-tint: #fdf3d7; --warn-tint: #fdeee3; --bad-tint: #fdebec; --busy-tint: #ebeffd; --idle-tint: #edeff3;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191d24; --inset: #12151b; --line: #2a303b; --edge: #566072;
    --ink: #e6e9ef; --quiet: #9ba5b6; --accent: #93abff; --on-solid: #0e1116;
    --good: #5fcb8c; --wait: #ecc25c; --warn: #fba06a; --bad: #ff8b8f; --busy: #93abff; --idle: #9ba5b6;
    --wait-mark: var(--wait); --warn-mark: var(--warn);
    --good-tint: #172d23; --wait-tint: #312917; --warn-tint: #35241a; --bad-tint: #381f23; --busy-tint: #1f2742; --idle-tint: #262b35;
  }
}
.good { --tone: var(--good); --mark: var(--good); --tint: var(--good-tint) }
.wait { --tone: var(--wait); --mark: var(--wait-mark); --tint: var(--wait-tint) }
.warn { --tone: var(--warn); --mark: var(--warn-mark); --tint: var(--warn-tint) }
.bad { --tone: var(--bad); --mark: var(--bad); --tint: var(--bad-tint) }
.busy { --tone: var(--busy); --mark: var(--busy); --tint: var(--busy-tint) }
.idle { --tone: var(--idle); --mark: var(--idle); --tint: var(--idle-tint) }

* { box-sizing: border-box; margin: 0; min-width: 0 }
[hidden] { display: none !important }
html { scroll-padding-top: 4rem; -webkit-text-size-adjust: 100% }
body {
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 0.9375rem/1.5 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Inter, system-ui, sans-serif;
}
h1 { font-size: 1.5rem; line-height: 1.25; font-weight: 650; letter-spacing: -0.015em }
h2 { font-size: 1rem; font-weight: 650 }
h3 { font-size: 0.8125rem; font-weight: 600; color: var(--quiet) }
h2 .quiet { font-weight: 400 }
b { font-weight: 600 }
a { color: var(--accent); text-underline-offset: 2px }
ul, ol { padding: 0; list-style: none }
code { font: 0.8125rem/1.55 ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace }
pre {
  max-height: 26rem; padding: 0.625rem 0.75rem; overflow: auto; border-radius: 6px;
  background: var(--inset); white-space: pre-wrap; line-height: 1.3;
}
small, .small { font-size: 0.8125rem }
small, .quiet { color: var(--quiet) }
.text { white-space: pre-wrap }
p:empty { display: none }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }

.skip { position: absolute; top: -4rem; left: 0.5rem; padding: 0.5rem; background: var(--card) }
.skip:focus { top: 0.5rem }
.top { background: var(--card); border-bottom: 1px solid var(--line) }
.top > div, main { max-width: 74rem; margin: 0 auto; padding: 0 1.25rem }
.top > div { display: flex; flex-wrap: wrap; align-items: center; column-gap: 2rem }
.brand { display: flex; align-items: center; gap: 0.5rem; min-height: 3.25rem; color: inherit; font-weight: 650; text-decoration: none }
.account { margin-left: auto }
.top nav, .tabs { display: flex; gap: 1.5rem; align-self: stretch }
.top nav a, .tabs a {
  display: flex; align-items: center; min-height: 2.75rem; margin-bottom: -1px; white-space: nowrap;
  border-bottom: 2px solid transparent; color: var(--quiet); font-weight: 500; text-decoration: none;
}
nav a[aria-current="page"] { border-color: var(--accent); color: var(--ink) }
.tabs { margin-top: -0.75rem; border-bottom: 1px solid var(--line) }
main.stack { gap: 1rem; padding-block: 1.5rem 4rem }
#offline { position: sticky; top: 0; z-index: 2 }
#offline, .unsent, noscript .notice { border-radius: 0; text-align: center }

.stack { display: flex; flex-direction: column; gap: 0.75rem }
.tight { gap: 0.4rem }
.row, .spread { display: flex; flex-wrap: wrap; align-items: center; gap: 0.4rem 0.5rem }
.spread { justify-content: space-between; column-gap: 1rem }
.heading { position: relative; display: flex; flex-wrap: wrap; justify-content: space-between; align-items: flex-end; gap: 0.75rem 1rem }
.heading > :first-child { flex: 1 1 20rem; display: grid; gap: 0.25rem }
.crumbs a { text-decoration: none; font-weight: 500 }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 21rem; gap: 1rem; align-items: start }
.columns > .stack { gap: 1rem }
.card { padding: 1rem 1.125rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
.narrow { width: min(26rem, 100%); margin: 8vh auto 0; padding: 1.75rem; gap: 1rem }
.empty { padding: 2.5rem 1rem; color: var(--quiet); text-align: center }
.notice { padding: 0.6rem 0.8rem; border-radius: 8px; background: var(--tint); color: var(--tone) }
.notice a { color: inherit }
.tag, .pill { border-radius: 1rem; background: var(--tint); color: var(--tone); font-weight: 550 }
.tag { display: inline-block; padding: 0.05rem 0.5rem; font-size: 0.75rem }
.pill { display: inline-flex; align-items: center; gap: 0.35rem; padding: 0.15rem 0.6rem 0.15rem 0.3rem; font-size: 0.8125rem; white-space: nowrap }
.icon { display: block; flex: none; width: 1.125rem; height: 1.125rem }
.icon circle { fill: var(--mark) }
.icon path { fill: none; stroke: var(--on-solid); stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round }
.icon.is-pending circle { fill: none; stroke: var(--edge); stroke-width: 1.3; stroke-dasharray: 2.6 1.95 }
@media (prefers-reduced-motion: no-preference) { .icon.is-running { animation: turn 1.4s linear infinite } }
@keyframes turn { to { rotate: 1turn } }
.list > li + li { margin-top: 0.6rem; padding-top: 0.6rem; border-top: 1px solid var(--line) }
.facts { display: grid; gap: 0.3rem; font-size: 0.875rem }
.facts > div { display: grid; grid-template-columns: 5.5rem 1fr; gap: 0.75rem }
.facts dt { color: var(--quiet) }
.across .facts { display: flex; flex-wrap: wrap; gap: 0.5rem 1.75rem }
.across .facts > div { display: block }
.across dt { font-size: 0.75rem }
.across:empty { display: none }
.pager { justify-content: center; gap: 1rem }

label { display: grid; gap: 0.25rem; font-size: 0.8125rem; font-weight: 550 }
input, select, textarea, button, .button {
  min-height: 2.25rem; padding: 0.375rem 0.7rem; border: 1px solid var(--edge); border-radius: 7px;
  background: var(--card); color: var(--ink); font: inherit; font-size: 0.9375rem; font-weight: 400;
}
input, select, textarea { width: 100% }
textarea { resize: vertical }
.field { display: grid; gap: 0.25rem }
.field .error { color: var(--bad); font-weight: 550 }
[aria-invalid="true"] { border-color: var(--bad); box-shadow: 0 0 0 1px var(--bad) }
::placeholder { color: var(--quiet) }
button, .button {
  display: inline-flex; align-items: center; justify-content: center; padding-inline: 0.9rem;
  font-size: 0.875rem; font-weight: 550; text-decoration: none; white-space: nowrap; cursor: pointer;
}
button:enabled:hover, .button:hover { filter: brightness(0.95) }
button:disabled { border-color: var(--line); background: none; color: var(--quiet); cursor: default }
/* A button that acts takes no click for its first second on the screen, because that click was aimed at something else.
   This needs no script. It starts again each time that a fold opens. */
main form[method="post"]:not(#sign-in) button { animation: hold 1s }
details:not([open]) button { animation: none !important }
@keyframes hold { from, to { pointer-events: none; opacity: 0.5 } }
.primary, button[aria-pressed="true"] { border-color: var(--accent); background: var(--accent); color: var(--on-solid) }
.approve { border-color: var(--good); background: var(--good); color: var(--on-solid) }
.danger { border-color: var(--bad); color: var(--bad) }
.plain { padding-inline: 0.4rem; border: 0; color: var(--accent); font-size: 0.8125rem }
summary { cursor: pointer }
.menu > summary::-webkit-details-marker, .step > summary::-webkit-details-marker { display: none }
.menu > form { position: absolute; top: calc(100% + 0.5rem); right: 0; z-index: 1; width: min(24rem, 100%); border-color: var(--edge); box-shadow: 0 10px 32px #0004 }
.fold > summary { padding-block: 0.3rem; font-size: 0.875rem; font-weight: 550 }
.fold[open] { padding-bottom: 0.5rem }

@media (max-width: 56rem) { .columns { grid-template-columns: minmax(0, 1fr) } }
@media (max-width: 42rem) {
  h1 { font-size: 1.25rem }
  .top > div, main { padding-inline: 0.75rem }
  .top > div { column-gap: 0.5rem }
  .top nav { order: 1; width: 100%; justify-content: space-around; gap: 0 0.35rem; flex-wrap: wrap; font-size: 0.78rem }
  .brand { min-height: 2.75rem }
  main.stack { gap: 0.75rem; padding-top: 1rem }
  .card { padding-inline: 0.875rem }
  .heading { flex-wrap: nowrap; align-items: flex-start }
  .actions { flex: none; flex-direction: column; align-items: flex-end }
  /* A phone zooms in on a field whose text is any smaller. */
  input, select, textarea { font-size: 1rem }
  input, select, button, .button { min-height: 2.75rem }
  .fold > summary { padding-block: 0.6rem }
}
`;
