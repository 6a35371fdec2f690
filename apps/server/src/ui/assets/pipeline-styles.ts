/** Approvals' lists and cards, and the pages of pipelines. */
export const PIPELINE_STYLES: string = `
.result { padding: 0.75rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
.result pre { max-height: 14rem }
.entry .when:is(.starts, .asked) { flex-wrap: wrap; row-gap: 0 }
.calibration figcaption { display: grid; gap: 0.15rem }
#calibration .fold > .calibration { margin-top: 0.75rem }
`;
