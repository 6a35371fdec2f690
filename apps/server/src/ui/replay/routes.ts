import { getReplay } from "@stepgate/reports";
import { type PageRoute, param } from "../visit.js";
import { reportPage } from "./report-page.js";
import { START, startFromForm, startPage } from "./start-page.js";

export const replayRoutes: readonly PageRoute[] = [
  { method: "GET", path: "/pipelines/:name/replay", access: "viewer", handle: (visit) => startPage(visit) },
  { method: "POST", path: "/pipelines/:name/replay", access: "admin", act: START, handle: startFromForm },
  {
    method: "GET",
    path: "/replays/:id",
    access: "viewer",
    handle: async (visit) => reportPage(visit, await getReplay(visit.engine, param(visit, "id"))),
  },
];
