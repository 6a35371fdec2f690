import { createHash } from "node:crypto";
import { AUTONOMY_STYLES } from "../autonomy/styles.js";
import type { Links } from "../links.js";
import type { PageRoute, Visit } from "../visit.js";
import { BASE_STYLES } from "./base-styles.js";
import { INSIGHTS_STYLES } from "./insights-styles.js";
import { PAGE_STYLES } from "./page-styles.js";
import { PIPELINE_STYLES } from "./pipeline-styles.js";
import { REPLAY_STYLES } from "./replay-styles.js";
import { SCRIPT } from "./script.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#3556d4"/><path d="M5 17.5h4.5V12H14V6.5h5" fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round" stroke-linejoin="round"/></svg>`;

const ASSETS = {
  "pages.css": {
    type: "text/css",
    text: BASE_STYLES + PAGE_STYLES + PIPELINE_STYLES + AUTONOMY_STYLES + INSIGHTS_STYLES + REPLAY_STYLES,
  },
  "pages.js": { type: "text/javascript", text: SCRIPT },
  "icon.svg": { type: "image/svg+xml", text: ICON },
} as const;

const VERSION: string = createHash("sha256").update(JSON.stringify(ASSETS)).digest("hex").slice(0, 10);

export const assetRoutes: readonly PageRoute[] = Object.entries(ASSETS).map(([name, { type, text }]) => ({
  method: "GET",
  path: `/assets/${name}`,
  access: "anyone",
  handle: ({ http }: Visit): Response =>
    http.body(text, 200, {
      "Content-Type": `${type}; charset=utf-8`,
      // During an upgrade, an old replica must not be cached under the new version's address.
      "Cache-Control": http.req.query("v") === VERSION ? "public, max-age=31536000, immutable" : "no-cache",
    }),
}));

export function assetAddress(links: Links, name: keyof typeof ASSETS): string {
  return links.to(["assets", name], { v: VERSION });
}
