import { randomBytes } from "node:crypto";
import { context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import {
  defaultResource,
  detectResources,
  envDetector,
  type Resource,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ConsoleSpanExporter,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import { type Logger, StepgateError } from "@stepgate/core";
import type { Settings, Tracer } from "@stepgate/engine";
import { tracerWith } from "./tracer.js";

export interface Tracing {
  readonly tracer: Tracer;
  /** Sends the spans that are left. */
  stop(): Promise<void>;
}

/** Registers the SDK for the whole process, which is why only `startService` does it. */
export function startTracing(settings: Settings["observability"]["otel"], logger: Logger): Tracing {
  const { exporter: kind, endpoint, service_name } = settings;
  const exporter = kind === "console" ? new ConsoleSpanExporter() : new OTLPTraceExporter({ url: tracesUrl(endpoint) });
  let nextTraceId: string | undefined;
  const provider = new BasicTracerProvider({
    resource: resourceOf(service_name),
    spanProcessors: [new BatchSpanProcessor(reportingFailures(exporter, logger))],
    idGenerator: {
      generateSpanId: () => randomBytes(8).toString("hex"),
      generateTraceId(): string {
        const traceId = nextTraceId ?? randomBytes(16).toString("hex");
        nextTraceId = undefined;
        return traceId;
      },
    },
  });
  const ownsContext = context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  if (!trace.setGlobalTracerProvider(provider)) {
    if (ownsContext) context.disable();
    throw new StepgateError(
      "This process has an OpenTelemetry SDK already. Turn off observability.otel, or stop loading the other one.",
      { code: "bad_config" },
    );
  }

  return {
    // With its own ids, a run's span can be a true root, and sampling works as usual.
    tracer: tracerWith((traceId) => {
      nextTraceId = traceId;
      return ROOT_CONTEXT;
    }),
    async stop() {
      await provider.shutdown().catch(() => {});
      trace.disable();
      if (ownsContext) context.disable();
    },
  };
}

/** OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES win over the default name, and lose to one that was chosen. */
function resourceOf(name: string): Resource {
  const named = resourceFromAttributes({ "service.name": name });
  const detected = detectResources({ detectors: [envDetector] });
  return defaultResource().merge(name === "stepgate" ? named.merge(detected) : detected.merge(named));
}

/** Undefined leaves it to the SDK's own variables and default. */
function tracesUrl(endpoint: string | undefined): string | undefined {
  if (!endpoint) return undefined;
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    throw new StepgateError("observability.otel.endpoint is not a URL. Write it like http://localhost:4318.", {
      code: "bad_config",
    });
  const url = new URL(endpoint);
  if (url.pathname === "/") url.pathname = "/v1/traces";
  return url.href;
}

/** The SDK drops spans in silence. This says so, once for each spell of failures. */
function reportingFailures(exporter: SpanExporter, logger: Logger): SpanExporter {
  let wasFailing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const { error } = result;
        if (error && !wasFailing)
          logger.warn(`Traces could not be sent: ${error.message}. Check observability.otel.endpoint.`);
        wasFailing = error !== undefined;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
