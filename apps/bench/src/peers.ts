import { inScratchDirectory } from "./measure.js";
import { installPeers } from "./peers/install.js";
import { withPostgres } from "./peers/postgres.js";
import { type Entrant, race } from "./peers/race.js";
import { judgeResults, printResults } from "./peers/report.js";

/** Stepgate beside the other durable engines for Node, in one run. */
export async function benchmarkPeers(): Promise<void> {
  if (process.env.CI) {
    console.log("Skipping the peers: they are never installed when CI is set.");
    return;
  }
  const results = await withPostgres(async (postgresUrl) => {
    const peers = await installPeers();
    const entrants: Entrant[] = [
      { name: "Stepgate, SQLite", engine: "stepgate" },
      { name: "LangGraph.js", engine: "langgraph" },
      { name: "OpenWorkflow", engine: "openworkflow" },
      { name: "Stepgate, PostgreSQL", engine: "stepgate", postgresUrl },
      { name: "DBOS", engine: "dbos", postgresUrl },
    ];
    return inScratchDirectory((scratch) => race(entrants, peers, scratch));
  });
  printResults(results);
  judgeResults(results);
}
