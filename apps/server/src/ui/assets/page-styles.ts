/** Lists, the graph, the run page and the charts. */
export const PAGE_STYLES: string = `
.card.entries, .card.steps { padding: 0; overflow: hidden }
.steps > h2 { padding: 1rem 1.125rem 0.75rem }
.entries > li + li, .steps > * + .step { border-top: 1px solid var(--line) }
.entry, .step > summary, a.step, .to-come {
  display: flex; align-items: center; gap: 0.4rem 0.75rem; padding: 0.7rem 1rem;
  color: inherit; text-decoration: none; outline-offset: -2px;
}
.entry:hover, .step > summary:hover, a.step:hover { background: var(--inset) }
.lead { flex: none; width: 7.5rem }
.what { flex: 1; display: grid }
.when { flex: none; display: grid; color: var(--quiet); font-size: 0.8125rem; text-align: right }
.entry.run { position: relative }
.whole { color: inherit; text-decoration: none }
.whole::after { content: ""; position: absolute; inset: 0 }
.run small.row { gap: 0.15rem 0.5rem }
.label, .item { padding: 0.05rem 0.4rem; border: 1px solid var(--line); border-radius: 5px }
.item { -webkit-box-decoration-break: clone; box-decoration-break: clone; color: var(--ink) }
.label { position: relative; font-size: 0.75rem }
.label a { display: block; margin: -0.05rem -0.4rem; padding: 0.05rem 0.4rem; color: inherit; text-decoration: none }
.label:has(a:hover) { border-color: var(--accent); color: var(--accent) }
.entry.act { align-items: flex-start }
.entry.act:hover { background: none }
.act b a { color: inherit; text-decoration: none }
.act b a:hover { text-decoration: underline }
.diff span { display: block; padding-left: 2ch; text-indent: -2ch }
.diff .good, .diff .bad { background: var(--tint); color: var(--tone) }
.tools { margin-top: 0.3rem; gap: 0.25rem }
.to-come { color: var(--quiet) }
.step > summary::after {
  content: ""; flex: none; width: 0.45rem; height: 0.45rem; margin-left: 0.25rem;
  border: solid var(--quiet); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
.step[open] > summary::after { rotate: 45deg }
details.step > .stack { padding: 0.5rem 1rem 1rem 2.875rem }
.trace { font-size: 0.875rem }
.trace pre { margin-top: 0.3rem; max-height: 14rem }

.gauge { flex: none; display: grid; min-width: 12.5rem; color: var(--quiet); font-size: 0.8125rem; font-variant-numeric: tabular-nums }
.gauge b { color: var(--tone) }
.gauge svg { width: 0; min-width: 100%; height: 12px; overflow: visible; fill: var(--mark) }
.gauge .track { fill: var(--line) }
.gauge line { stroke: var(--ink); stroke-width: 2 }
.reasons { padding-left: 0.75rem; border-left: 2px solid var(--line); color: var(--quiet); font-size: 0.875rem }
.reasons > :last-child { color: var(--ink) }
.why { display: flex; flex-wrap: wrap; align-items: center; gap: 0.75rem 1.5rem }
.why > :last-child { flex: 1 1 18rem }
.why .gauge { min-width: 15rem; font-size: 0.9375rem }

.pause { position: relative; display: flow-root; border: 1px solid var(--mark); color: var(--ink) }
.pause > .menu { float: right; margin-left: 0.75rem }

.standing > h2 { display: flex; align-items: center; gap: 0.6rem; font-size: 1.1875rem; line-height: 1.3; font-weight: 500 }
.standing > h2 > :first-child { flex: none }
.standing > h2 .icon { width: 1.625rem; height: 1.625rem }
.standing > h2 .quiet { font-size: 0.875rem; white-space: nowrap }
.standing > h2 b { margin-right: 0.35rem; font-weight: 700 }
.graph { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 0.6rem 0 }
.graph > li { display: flex; align-items: flex-start; max-width: 100% }
.graph > li:not(:last-child)::after {
  content: ""; flex: none; width: 1.25rem; height: 0.6rem; margin: 1rem 0.25rem 0; background: var(--edge);
  clip-path: polygon(0 42%, 70% 42%, 70% 0, 100% 50%, 70% 100%, 70% 58%, 0 58%);
}
.node {
  display: grid; max-width: 16rem; padding: 0.5rem 0.75rem; border: 1px solid var(--line); border-radius: 8px;
  color: inherit; font-size: 0.875rem; text-decoration: none;
}
a.node:hover { border-color: var(--edge) }
.node > b, .branches > span { display: flex; align-items: center; gap: 0.4rem }
.node small, .node code { font-size: 0.75rem }
.node.here { border-color: var(--mark); background: var(--tint) }
.node.is-pending, .node.is-skipped { border-style: dashed; border-color: var(--edge); color: var(--quiet) }
.branches { display: grid; gap: 0.2rem; margin-top: 0.35rem; padding-top: 0.35rem; border-top: 1px solid var(--line); font-size: 0.8125rem }
.branches .icon, .legend .icon { width: 0.9rem; height: 0.9rem }

.card.approval { display: grid; grid-template-columns: 1fr 1fr; padding: 0; overflow: hidden; border-color: var(--mark) }
.approval > * { padding: 1.125rem 1.25rem }
.approval > :first-child { background: var(--tint) }
.approval h2 { color: var(--tone) }
h2 > .small { margin-left: 0.35rem }
.approval .tag, .approval .notice { outline: 1px solid var(--line); outline-offset: -1px }
.approval > :last-child { gap: 1.125rem }
.question { font-size: 1.125rem; line-height: 1.45 }
.decide { margin-top: 0.35rem; gap: 0.75rem }
.decide.options { flex-direction: column; align-items: stretch }
.decide.options button { flex: none; white-space: normal }
.approval .field { margin-bottom: 0.35rem }
.decide button { flex: 1; min-height: 2.75rem; font-size: 1rem }

.timeline { display: grid; gap: 0.4rem; font-size: 0.8125rem }
.timeline li { display: grid; grid-template-columns: 6.5rem 1fr 4.25rem; align-items: center; gap: 0.5rem; white-space: nowrap }
.timeline li > :first-child { overflow: hidden; text-overflow: ellipsis }
.timeline li > :last-child { text-align: right }
.timeline svg { width: 100%; height: 0.6rem; border-radius: 2px; background: var(--inset); fill: var(--mark) }

.overview { display: grid; grid-template-columns: 19rem minmax(0, 1fr); gap: 1rem }
.tiles { flex: 1; display: grid; grid-template-columns: 1fr 1fr; gap: 0.5rem }
.tile { display: grid; align-content: center; padding: 0.5rem 0.75rem; border-radius: 8px; background: var(--tint); color: var(--tone); font-size: 0.8125rem; text-decoration: none }
.tile b { font-size: 1.375rem; line-height: 1.2 }
.chart { display: block; width: 100%; height: 5.5rem; margin-bottom: 0.25rem; border-bottom: 1px solid var(--edge) }
.chart rect { fill: var(--mark); stroke: var(--card); stroke-width: 0.5 }
.legend { gap: 0.25rem 1rem; font-size: 0.8125rem }
.legend a { display: flex; align-items: center; gap: 0.3rem; min-height: 1.5rem; color: inherit; text-decoration: none }
.legend a:hover { text-decoration: underline }
.filters { display: flex; flex-wrap: wrap; align-items: flex-end; gap: 0.5rem 0.75rem }
.filters label { flex: 1 1 7rem }
.filters .wide { flex: 2 1 14rem }

.numbered, .document pre { max-height: none }
.numbered { counter-reset: line; white-space: pre }
.numbered span { display: block }
.numbered span::before { counter-increment: line; content: counter(line); display: inline-block; width: 3ch; margin-right: 2ch; color: var(--quiet); text-align: right }
.numbered :target { background: var(--wait-tint) }
.calibration { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 0.5rem 2rem; padding-top: 0.75rem; border-top: 1px solid var(--line) }
.calibration figcaption { width: 100% }
.calibration table { border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; text-align: left }
.calibration th, .calibration td { padding: 0.3rem 1.5rem 0.3rem 0; border-bottom: 1px solid var(--line); white-space: nowrap }
.calibration th { color: var(--quiet); font-weight: 500 }
.plot { width: 18rem; max-width: 100%; fill: none }
.plot text { fill: var(--quiet); font-size: 11px }
.plot .grid { stroke: var(--line) }
.plot .diagonal { stroke: var(--edge); stroke-dasharray: 4 4 }
.plot polyline, .plot circle { stroke: var(--accent); stroke-width: 1.5 }
.plot circle { fill: var(--accent) }
.plot .hollow { fill: var(--card) }

@media (max-width: 56rem) { .card.approval, .overview { grid-template-columns: minmax(0, 1fr) } }
@media (max-width: 42rem) {
  .entry, .step > summary, a.step, .to-come { flex-wrap: wrap; padding-inline: 0.875rem }
  .entry .what { flex-basis: 100%; order: -1 }
  .entry .when { flex: 1; display: flex; flex-wrap: wrap; gap: 0 0.75rem }
  .when > :empty { display: none }
  .lead + .what + .when { justify-content: flex-end }
  .step .gauge { order: 1; width: 100%; padding: 0 1.5rem 0 1.875rem }
  .steps > h2, details.step > .stack { padding-inline: 0.875rem }
  .approval > * { padding: 0.875rem }
  .standing > h2 { font-size: 1.0625rem }
  .standing .graph { row-gap: 0.35rem }
  .standing .graph > li::after { width: 0.7rem; margin: 0.7rem 0.15rem 0 }
  .standing .node { padding: 0.3rem 0.5rem; font-size: 0.8125rem }
  .standing .node > :not(b) { display: none }
  #steps .graph, #steps .graph > li { flex-direction: column; align-items: stretch; gap: 0 }
  #steps .node { max-width: none }
  #steps .graph > li::after { margin: 0.5rem auto; rotate: 90deg }
  .chart { height: 3.5rem }
  .chart + figcaption { column-gap: 0.5rem; font-size: 0.75rem }
  .tiles { grid-template-columns: repeat(4, auto); gap: 0.35rem }
  .tile { padding-inline: 0.5rem; font-size: 0.75rem }
  .filters label, .filters .wide, .filters button, .filters .button { flex: 1 1 40% }
  .filters .wide:first-child { flex-basis: 100% }
  .label { padding-block: 0.2rem }
  .label a { margin-block: -0.2rem; padding-block: 0.2rem }
}
`;
