// One executor and no engine: no config, pipeline or database.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { runStep } from "@stepgate/core";
import { WebhookExecutor } from "@stepgate/executor-webhook";

// Something to call.
const server = createServer(async (request, response) => {
  response.writeHead(201).end(JSON.stringify({ id: 41, ...(await json(request)) }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const output = await runStep(
  new WebhookExecutor(),
  {
    executor_config: { url: `http://127.0.0.1:${server.address().port}/tickets`, parse_json: true },
    prompt_template: '{"title": "{{ summary }}"}',
  },
  // The quotes are escaped for JSON, so data cannot change the body's shape.
  { variables: { summary: 'Disk "data" is full' } },
);
server.close();

console.log(output.summary);
console.log(`Ticket ${output.fields.id}: ${output.fields.title}`);
