export type LogLevel = "debug" | "info" | "warn" | "error";

/** `console` is one. */
export type Logger = Record<LogLevel, (message: string, fields?: Record<string, unknown>) => void>;
