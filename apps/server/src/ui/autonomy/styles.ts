export const AUTONOMY_STYLES: string = `
.card.autonomy { padding: 0 }
.autonomy > header {
  position: relative; display: grid; grid-template-columns: auto 1fr auto; align-items: center; gap: 0.4rem 0.875rem;
  padding: 1.125rem 1.25rem; border-radius: 9px 9px 0 0; background: var(--tint);
}
.autonomy > header .icon { width: 2.5rem; height: 2.5rem }
.autonomy > header > div > .small { color: var(--tone) }
.autonomy h2 { font-size: 1.375rem; line-height: 1.25; letter-spacing: -0.01em }
.autonomy .summary { grid-column: 2 / -1; max-width: 58rem; text-wrap: pretty }
.autonomy .menu > form { top: 4.25rem; right: 1.25rem; width: min(24rem, 100% - 2.5rem) }
.autonomy > .stack { padding: 1.25rem }
.autonomy > .stack > .fold { padding-top: 0.5rem; border-top: 1px solid var(--line) }
.autonomy .fold > .evidence { margin-top: 0.75rem }
.evidence { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 29rem); gap: 1.25rem 2.5rem }
.evidence > .stack { gap: 1.125rem }
.evidence p { text-wrap: pretty }
.autonomy > .stack > .notice + :not(.notice) { margin-top: 0.4rem }
.promise { font-weight: 550 }
.figures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 0.5rem }
.figures li { padding: 0.6rem 0.8rem; border-radius: 8px; background: var(--inset); color: var(--quiet); font-size: 0.8125rem; overflow-wrap: normal }
.figures b { display: block; color: var(--ink); font-size: 1.5rem; line-height: 1.25 }
.progress b { font-size: 1.5rem }
.progress .spread { align-items: baseline }
.progress svg { display: block; width: 100%; height: 12px; margin-top: 0.25rem; fill: var(--accent) }
.progress .track { fill: var(--line) }
.errors > svg { width: 100%; fill: none }
.errors text { fill: var(--quiet); font-size: 11px }
.errors .grid { stroke: var(--line) }
.errors .within { fill: var(--good-tint) }
.errors .limit { --series: var(--good); stroke: var(--series); stroke-width: 1.5; stroke-dasharray: 5 4 }
.errors .seen { --series: var(--accent) }
.errors .bound { --series: var(--warn-mark) }
.errors polyline { stroke: var(--series); stroke-width: 2; stroke-linejoin: round }
.errors circle { fill: var(--series); stroke: var(--series); stroke-width: 1.5 }
.errors circle.bound { fill: var(--card) }
.errors path.earned { stroke: var(--ink) }
.errors text.earned { fill: var(--ink); font-weight: 600 }
.errors .key { gap: 0.15rem 1rem }
.errors .key span::before { content: ""; display: inline-block; width: 0.6rem; height: 0.6rem; margin-right: 0.35rem; border: 2px solid var(--series); border-radius: 50%; box-sizing: border-box }
.errors .key .seen::before { background: var(--series) }
.errors .key .limit::before { width: 1.1rem; height: 0; border-width: 2px 0 0; border-style: dashed; border-radius: 0; vertical-align: middle }
.evidence table { width: 100%; border-collapse: collapse; font-size: 0.8125rem; font-variant-numeric: tabular-nums; text-align: right }
.evidence :is(th, td) { padding: 0.3rem 0 0.3rem 0.4rem; border-bottom: 1px solid var(--line); font-weight: 400; overflow-wrap: normal }
.evidence th:first-child { padding-left: 0; text-align: left }
.evidence thead { color: var(--quiet) }
@media (max-width: 56rem) { .evidence { grid-template-columns: minmax(0, 1fr) } .errors { max-width: 29rem } }
@media (max-width: 42rem) {
  .autonomy > header, .autonomy > .stack { padding: 0.875rem }
  .autonomy > header { grid-template-columns: auto 1fr; gap: 0.6rem }
  .autonomy > header .icon { width: 2rem; height: 2rem }
  .autonomy h2 { font-size: 1.125rem }
  .autonomy .summary, .autonomy .menu { grid-column: 1 / -1 }
  .autonomy .menu { order: 1 }
  .autonomy .menu > form { position: static; width: auto; margin-top: 0.5rem; box-shadow: none }
  .figures li { padding-inline: 0.5rem; font-size: 0.75rem }
  .figures b { font-size: 1.125rem; white-space: nowrap }
  .errors text { font-size: 13px }
}
`;
