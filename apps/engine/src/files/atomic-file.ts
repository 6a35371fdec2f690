import { randomUUID } from "node:crypto";
import { chmod, mkdir, open, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Gives the file these bytes, or deletes it for null. A reader, or a crash, finds the old file or the new one. */
export async function setFile(file: string, content: string | Uint8Array | null): Promise<void> {
  const directory = dirname(file);
  if (content === null) await rm(file, { force: true });
  else {
    await mkdir(directory, { recursive: true });
    const before = await stat(file).catch(() => undefined);
    const mode = before && before.mode & 0o777;
    // Its name is one that no loader reads.
    const temporary = join(directory, `.${randomUUID()}.tmp`);
    try {
      await writeFile(temporary, content, { flag: "wx", mode, flush: true });
      // The umask may have narrowed it.
      if (mode !== undefined) await chmod(temporary, mode);
      await rename(temporary, file);
    } finally {
      await rm(temporary, { force: true });
    }
  }
  // The change has landed, and not every system can sync a folder.
  await syncDirectory(directory).catch(() => {});
}

async function syncDirectory(directory: string): Promise<void> {
  const handle = await open(directory, "r");
  await handle.sync().finally(() => handle.close());
}
