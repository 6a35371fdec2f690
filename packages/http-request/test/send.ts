import { BaseExecutor, runStep } from "@stepgate/core";
import { expect, onTestFinished } from "vitest";
import { HttpClient, renderBody, replyToOutput, requestSchema } from "../src/index.js";

/** The least executor that uses the client. It gives the whole reply as the field `text`. */
export class Sender extends BaseExecutor {
  name = "sender";
  configSchema = requestSchema;
  client = new HttpClient();

  constructor(readonly contextChanges = {}) {
    super();
    onTestFinished(() => this.client.close());
  }

  async execute({ executor_config: config, prompt_template: template }, context) {
    const makeBody = (contentType = "text/plain") => renderBody(template, contentType, context, { mask: false });
    const reply = await this.client.send(config, makeBody, { ...context, ...this.contextChanges });
    return { ...replyToOutput(reply), text: reply.text };
  }
}

export function send({ body, ...config }, { sender = new Sender(), ...options } = {}) {
  return runStep(sender, { executor_config: config, prompt_template: body }, options);
}

export const failureOf = (...call) =>
  send(...call).then(
    () => expect.unreachable("The request succeeded"),
    (error) => error,
  );
