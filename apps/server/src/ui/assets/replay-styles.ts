/** A replay's comparison. */
export const REPLAY_STYLES: string = `
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 0.75rem }
.side { padding: 0.75rem; border-radius: 8px; background: var(--inset) }
.side .across .facts { column-gap: 1.25rem }
.side form { margin-top: auto; padding-top: 0.25rem }
.compared { width: min(40rem, 100%); border-collapse: collapse; table-layout: fixed; font-size: 0.875rem; font-variant-numeric: tabular-nums; text-align: left }
.compared :is(th, td) { padding: 0.3rem 0.75rem 0.3rem 0; vertical-align: top }
.compared tbody tr { border-top: 1px solid var(--line) }
.compared th { color: var(--quiet); font-weight: 500 }
@media (max-width: 42rem) { .sides { grid-template-columns: 1fr; gap: 0.5rem } }
`;
