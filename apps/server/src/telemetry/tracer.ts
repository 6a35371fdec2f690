import { createHash } from "node:crypto";
import {
  type Attributes,
  type Context,
  context,
  ROOT_CONTEXT,
  type SpanContext,
  SpanStatusCode,
  TraceFlags,
  trace,
} from "@opentelemetry/api";
import type { Span, SpanInfo, SpanResult, Tracer } from "@stepgate/engine";
import { hideTokenShapes } from "../runs/hide-tokens.js";
import { RecentMap } from "./recent-map.js";
import { parseTraceparent } from "./traceparent.js";

/** The context in which a span with no real parent gets this trace id. */
export type TraceOpener = (traceId: string) => Context;

/**
 * A tracer for `createEngine` that reports to the OpenTelemetry SDK that the application has registered. A run and its
 * children share one trace, across waits, restarts and machines, because its id comes from the top run's.
 */
export function createTracer(): Tracer {
  // The API has no way to choose a trace id but to name a parent.
  return tracerWith((traceId) =>
    trace.setSpanContext(ROOT_CONTEXT, {
      traceId,
      spanId: hexOf(traceId, 16),
      traceFlags: TraceFlags.SAMPLED,
      isRemote: true,
    }),
  );
}

export function tracerWith(openTrace: TraceOpener): Tracer {
  const tracer = trace.getTracer("stepgate");
  const contexts = new WeakMap<Span, SpanContext>();
  /** So that a child run hangs below the step that started it, where this process saw that step. */
  const steps = new RecentMap<SpanContext>(5000);

  return {
    startSpan(info, parent) {
      const { kind, run } = info;
      const above = parent ? contexts.get(parent) : steps.get(`${run.ancestors[0]?.runId} ${run.origin?.step}`);
      const within = above
        ? trace.setSpanContext(ROOT_CONTEXT, above)
        : openTrace(hexOf(run.ancestors.at(-1)?.runId ?? run.id, 32));
      const name = `${kind} ${kind === "call" ? info.executor : info.name}`;
      const started = tracer.startSpan(name, { attributes: attributesOf(info) }, within);
      const span: Span = {
        activate: (work) => context.with(trace.setSpan(context.active(), started), work),
        end(result) {
          started.setAttributes(resultAttributes(kind, result));
          if (kind === "call" && result.agent !== undefined) started.updateName(`invoke_agent ${result.agent}`);
          // An error may quote a callback's address.
          const message = result.error && hideTokenShapes(result.error);
          if (result.status === "failed") started.setStatus({ code: SpanStatusCode.ERROR, message });
          started.end();
        },
      };
      contexts.set(span, started.spanContext());
      if (kind === "step" || kind === "branch") steps.set(`${run.id} ${info.name}`, started.spanContext());
      return span;
    },

    // A link and not a parent: a run may outlive the request by days, and a sender must not decide its sampling.
    linkRun(runId, traceparent) {
      const sender = parseTraceparent(traceparent);
      if (!sender) return;
      const attributes = { "stepgate.run.id": runId };
      const ours = tracer.startSpan(
        "requested",
        { attributes, links: [{ context: sender }] },
        openTrace(hexOf(runId, 32)),
      );
      const links = [{ context: ours.spanContext() }];
      tracer.startSpan("start run", { attributes, links }, trace.setSpanContext(ROOT_CONTEXT, sender)).end();
      ours.end();
    },
  };
}

function hexOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

function attributesOf({ kind, name, executor, run }: SpanInfo): Attributes {
  return {
    "stepgate.run.id": run.id,
    "stepgate.parent_run.id": run.ancestors[0]?.runId,
    "stepgate.pipeline": run.pipeline_name,
    "stepgate.stage": run.stage,
    "stepgate.team": run.team ?? undefined,
    "stepgate.step": kind === "run" ? undefined : name,
    "stepgate.executor": executor,
  };
}

/** Usage is on calls only, so that a sum over a trace counts it once. */
function resultAttributes(kind: SpanInfo["kind"], result: SpanResult): Attributes {
  const status = { "stepgate.status": result.status };
  if (kind !== "call") return status;
  return {
    ...status,
    "gen_ai.operation.name": result.agent === undefined ? undefined : "invoke_agent",
    "gen_ai.agent.name": result.agent,
    "gen_ai.provider.name": result.provider,
    "gen_ai.response.model": result.model,
    "gen_ai.usage.input_tokens": result.input_tokens,
    "gen_ai.usage.output_tokens": result.output_tokens,
  };
}
