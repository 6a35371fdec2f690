/** The Insights page. */
export const INSIGHTS_STYLES: string = `
dl.summary { display: grid; grid-template-columns: repeat(4, 1fr); gap: 1rem }
.summary dt { color: var(--quiet); font-size: 0.8125rem; font-weight: 550 }
.summary dd { display: grid; gap: 0.15rem }
.summary dd b { font-size: 1.5rem; line-height: 1.3 }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 1.25rem 2rem }
.charts > :first-child { grid-column: 1 / -1 }
.charts figure { display: flex; flex-direction: column }
.charts .chart { margin-top: auto }
.charts figure > :first-child { margin-bottom: 0.5rem }
.charts .legend > span, .outcomes > span { display: flex; align-items: center; gap: 0.3rem; white-space: nowrap }
.charts .pale { opacity: 0.4 }
.swatch { width: 0.7rem; height: 0.7rem; border-radius: 2px; background: var(--mark) }
.no-chart { flex: 1; display: grid; place-content: center; padding: 1rem; border-radius: 8px; background: var(--inset) }
.totals { width: 100%; table-layout: fixed; border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums }
.totals th, .totals td { padding: 0.4rem 0 0.4rem 0.75rem; text-align: right }
.totals tbody tr { border-top: 1px solid var(--line) }
.totals thead th { color: var(--quiet); font-size: 0.8125rem; font-weight: 500 }
.totals tr > :first-child { width: 29%; padding-left: 0; font-weight: 500; text-align: left }
.totals tr > :nth-child(3) { width: 19%; padding-left: 1.5rem; text-align: left }
.totals tr > :last-child { width: 12% }
.totals a, .queue a { text-decoration: none }
.totals a:hover, .queue a:hover { text-decoration: underline }
.totals .none { color: var(--quiet) }
.outcomes { gap: 0.15rem 0.65rem }
.outcomes .icon { width: 0.9375rem; height: 0.9375rem }
.queue > li { display: grid; grid-template-columns: auto 1fr 1fr 13rem; align-items: center; gap: 0 0.6rem }
.queue a { font-weight: 500 }
.queue small:last-child { text-align: right }
@media (max-width: 56rem) {
  dl.summary { grid-template-columns: 1fr 1fr; gap: 0.75rem }
  .summary dd b { font-size: 1.125rem }
  .charts { grid-template-columns: minmax(0, 1fr) }
  .totals, .totals tbody { display: block }
  .totals thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
  .totals tbody tr { display: flex; flex-wrap: wrap; gap: 0.25rem 1.1rem; padding-block: 0.6rem }
  .totals tbody tr > td:nth-child(n) { width: auto; padding: 0; text-align: left }
  .totals tbody tr > :first-child { width: 100%; padding: 0 }
  .totals tbody tr > td:nth-child(3) { width: 70% }
  .totals td::before { content: attr(data-label); display: block; color: var(--quiet); font-size: 0.75rem }
  .totals td.none { display: none }
  .queue > li { grid-template-columns: auto 1fr }
  .queue small, .queue small:last-child { grid-column: 2; text-align: left }
}
`;
