/** Plain data by name. Only own data properties are read; those that are not enumerable can be read but are not listed. */
export type Variables = Readonly<Record<string, unknown>>;

/** Where the text will land, which decides how each value is escaped. The author's own text is never escaped. */
export type EscapeMode =
  "none" | "json" | "ndjson" | "url" | "form" | "header" | "html" | "slack" | "markdown" | "shell";

export interface TemplateLimits {
  /** The longest text that a template may build. Default 4 MB. */
  readonly maxOutputBytes?: number;
  /** The most work that one rendering may do. */
  readonly maxOperations?: number;
}

/** A variable or field that a template read and did not find. */
export interface MissingValue {
  /** The object that lacks it; undefined for a top-level variable. */
  readonly container: unknown;
  readonly key: string | number;
  /** Whether this very value goes straight to `is defined`, `is undefined`, `is started` or `default`. */
  readonly guarded: boolean;
}

export interface RenderOptions {
  /** Default `"none"`. */
  readonly escape?: EscapeMode;
  /** Turns on `${NAME}` and `${NAME:-default}` in the author's text. Returns undefined for a variable that is unset. */
  readonly env?: (name: string) => string | undefined;
  /** Top-level variables that the author wrote, which go into a URL or a form as they are. */
  readonly trusted?: ReadonlySet<string>;
  /**
   * Refuses to print what is undefined or None, or was made from it, and a path segment that a value leaves empty.
   * A URL's query is exempt.
   */
  readonly strict?: boolean;
  readonly limits?: TemplateLimits;
  /** The time that `now()` gives, in milliseconds since 1970. Default `Date.now`. */
  readonly now?: () => number;
  /** Takes secrets out of plain data before it is printed or rewritten. Tests still see the real values. */
  readonly mask?: (data: unknown) => unknown;
  /** Gives the plain data to read for a class instance, which is otherwise not there. What it throws reaches the caller. */
  readonly readInstance?: (instance: object, isMasked: boolean) => unknown;
  /** Hears of each missing value. What it throws ends the rendering and reaches the caller unchanged. */
  readonly onMissing?: (missing: MissingValue) => void;
  /** Hears of each field or item that is read and found. */
  readonly onRead?: (read: Omit<MissingValue, "guarded">) => void;
  /** Which of `onMissing`'s errors mean "unknown". A condition throws one only if `and` and `or` cannot do without it. */
  readonly isUnknown?: (thrown: unknown) => boolean;
}

/** A read of an outside variable, with as much of its path as is constant: `steps['a'].b[i]` gives `steps`, `a`, `b`. */
export interface Reference {
  readonly path: readonly string[];
  readonly guarded: boolean;
  /** From 1, within the source. */
  readonly line: number;
  readonly column: number;
}

export interface Template {
  readonly references: readonly Reference[];
  /** The names of the `${NAME}` variables in the author's text. */
  readonly envNames: readonly string[];
  /** Set if the source is one `{{ }}` whose value is plainly of this type, as with `{{ n | int }}`. */
  readonly resultType?: "number" | "boolean";
  render(variables: Variables, options?: RenderOptions): string;
  /** The value itself, as plain data, when the source is one `{{ }}` and nothing else; otherwise the rendered text. */
  evaluate(variables: Variables, options?: RenderOptions): unknown;
}

export interface Condition {
  readonly references: readonly Reference[];
  test(variables: Variables, options?: RenderOptions): boolean;
}
