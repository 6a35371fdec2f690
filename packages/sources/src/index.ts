import type { SourceType } from "@stepgate/core";
import { custom } from "./custom.js";
import { github } from "./github.js";
import { grafana } from "./grafana.js";
import { pagerduty } from "./pagerduty.js";
import { sentry } from "./sentry.js";
import { standardWebhooks } from "./standard-webhooks.js";

type TypeName = "custom" | "github" | "grafana" | "pagerduty" | "sentry" | "standard_webhooks";

export const sources: Readonly<Record<TypeName, SourceType>> = {
  custom,
  github,
  grafana,
  pagerduty,
  sentry,
  standard_webhooks: standardWebhooks,
};
