import { randomUUID } from "node:crypto";
import type { Peers, SharedFile, SharedFiles } from "@stepgate/engine/internal";
import type { Database } from "./database.js";

export function sharedFiles(db: Database, peers: Peers): SharedFiles {
  return {
    async put(name, text, digests) {
      await db.all(
        `INSERT INTO shared_files AS old VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE
         SET revision = $2, text = $3, digests = ARRAY(SELECT DISTINCT unnest(old.digests || $4))`,
        [name, randomUUID(), JSON.stringify(text), digests],
      );
      peers.tell("files");
    },
    watch(listener) {
      peers.listen((topics) => topics.includes("files") && listener());
    },
    async list(knownRevisions) {
      const sql = "SELECT name, revision, text, digests FROM shared_files WHERE revision <> ALL ($1)";
      const rows = await db.all<SharedFile>(sql, [knownRevisions]);
      return rows.map((row) => ({ ...row, text: JSON.parse(String(row.text)) }));
    },
  };
}
