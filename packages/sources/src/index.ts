import type { SourceType } from "@stepgate/core";

export const sources: Readonly<Record<string, SourceType>> = {};
