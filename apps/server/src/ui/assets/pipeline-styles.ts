/** Approvals' lists and cards, and the pages of pipelines. */
export const PIPELINE_STYLES: string = `
.result { padding: 0.75rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
.result pre { max-height: 14rem }
.entry .when:is(.starts, .asked) { flex-wrap: wrap; row-gap: 0 }
.calibration figcaption { display: grid; gap: 0.15rem }
#calibration .fold > .calibration { margin-top: 0.75rem }
.readiness { padding-top: 0.75rem; border-top: 1px solid var(--line) }
.readiness h3 { font-size: inherit; color: inherit }
.readiness li { display: grid; grid-template-columns: 15.5rem 8.5rem 1fr; gap: 0.1rem 0.75rem; margin-top: 0.5rem }
@media (max-width: 56rem) {
  .readiness li { grid-template-columns: 1fr auto; margin-top: 0.75rem }
  .readiness li > div { grid-column: 1 / -1; font-size: 0.875rem }
}
`;
