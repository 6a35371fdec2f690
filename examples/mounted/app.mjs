import { createServer as createHttpServer } from "node:http";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { createServer } from "@stepgate/server";

const engine = await createEngine({ config: fileURLToPath(new URL("config.yaml", import.meta.url)), logger: console });
const stepgate = await createServer(engine, { basePath: "/ops", logger: console });

const app = createHttpServer((request, response) => {
  // In Express or Fastify this is app.use("/ops", stepgate.node), with no basePath.
  if (/^\/ops([/?]|$)/.test(request.url)) stepgate.node(request, response);
  else response.end("The shop is open.\n");
});
app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  console.log(`Refunds are at http://127.0.0.1:${app.address().port}/ops`);
});

async function stop() {
  app.close();
  await stepgate.close();
  await engine.close();
  app.closeAllConnections();
}
process.once("SIGTERM", stop).once("SIGINT", stop);
