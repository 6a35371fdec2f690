import type { LogLevel, NotificationChannel } from "@stepgate/core";
import { z } from "zod";
import { logLevel } from "../config/schema.js";

export const LOG_CHANNEL = "log";

/** The one channel that needs no package. */
export const logChannel: NotificationChannel<{ level: LogLevel }> = {
  configSchema: z.object({ level: logLevel.default("warn"), logger: z.string().optional() }),
  async send({ template, config }, context) {
    context.logger[config.level](context.render(template).trim());
  },
};
