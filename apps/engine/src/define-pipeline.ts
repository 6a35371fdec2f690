import type { TypedStep } from "@stepgate/core";
import type { z } from "zod";
import type { TypedPipeline } from "./api/options.js";
import type { pipelineSchema } from "./loading/pipeline-schema.js";
import type { branchSchema, failureSchema, fanOutSchema, parallelSchema, stepSchema } from "./loading/step-schema.js";

type StepKey = keyof z.input<typeof stepSchema>;
type OnFailure = z.input<typeof failureSchema>;

/** A step names its executor, or a library step that does. */
type Written<Schema> = Omit<z.input<Schema>, "name" | "executor" | "on_failure"> &
  Pick<TypedStep, "~fields"> & {
    on_failure?: OnFailure["policy"] | OnFailure | { [channel: string]: Record<string, unknown> };
  } & ({ name: string; executor: string } | { name?: string; executor?: string; use: string });

type WrittenGroup =
  | { fan_out: Written<typeof fanOutSchema> }
  | { parallel: Omit<z.input<typeof parallelSchema>, "steps"> & { steps: Written<typeof branchSchema>[] } };

type WrittenNode = Written<typeof stepSchema> | (WrittenGroup & { [Key in StepKey]?: never });

type WrittenPipeline = Frozen<
  Omit<z.input<typeof pipelineSchema>, "steps" | "finally"> & { steps: WrittenNode[]; finally?: WrittenNode[] }
>;

type Frozen<Value> = unknown extends Value ? Value : { readonly [Key in keyof Value]: Frozen<Value[Key]> };
type KeyOf<Union> = Union extends readonly unknown[] ? never : Union extends object ? keyof Union : never;
type At<Union, Key> = Union extends object ? (Key extends keyof Union ? Union[Key] : never) : never;

/** The compiler does not look for unknown keys in a value whose type it infers, so this makes each of them an error. */
type Exact<Given, Shape> = unknown extends Shape
  ? Given
  : Given extends readonly unknown[]
    ? { readonly [Index in keyof Given]: Exact<Given[Index], At<Shape, number>> }
    : Given extends object
      ? {
          readonly [Key in keyof Given]: Key extends KeyOf<Shape>
            ? Exact<Given[Key], At<Shape, Key>>
            : { "unknown key": Key };
        }
      : Given extends Shape
        ? Given
        : Shape;

type CommonOutput = { readonly confidence: number; readonly summary: string; readonly next_step_context: string };

type OutputOf<Node> = Node extends { readonly "~fields"?: infer Fields }
  ? "~fields" extends keyof Node
    ? CommonOutput & Omit<NonNullable<Fields>, never>
    : CommonOutput & Readonly<Record<string, unknown>>
  : CommonOutput & Readonly<Record<string, unknown>>;

type NameOf<Node> = Node extends
  | { readonly name: infer Name }
  | { readonly parallel: { readonly name: infer Name } }
  | { readonly fan_out: { readonly name: infer Name } }
  ? Name & string
  : never;

type NodeOf<Given extends WrittenPipeline> =
  Given["steps"][number] | (Given extends { readonly finally: readonly (infer Node)[] } ? Node : never);

/** Checks a pipeline's keys when it is compiled, and gives it back as it is. Pass it in `pipelines`, and to `run`. */
export function definePipeline<const Given extends WrittenPipeline>(
  pipeline: Given & Exact<Given, WrittenPipeline>,
): TypedPipeline<{ readonly [Node in NodeOf<Given> as NameOf<Node>]?: OutputOf<Node> }> {
  return pipeline;
}
