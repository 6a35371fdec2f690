export interface Price {
  /** `model` is a prefix. A part that is left out matches anything. */
  readonly match: { readonly provider?: string; readonly model?: string };
  readonly input_per_mtok: number;
  readonly output_per_mtok: number;
  /** Default: the price of other input. */
  readonly cache_read_per_mtok?: number;
  readonly cache_write_per_mtok?: number;
}

export interface PricedCall {
  readonly provider: string | null;
  readonly model: string | null;
  readonly input_tokens: number;
  readonly output_tokens: number;
  /** Parts of `input_tokens`. */
  readonly cache_read_tokens?: number;
  readonly cache_write_tokens?: number;
}

/** In US dollars, by the longest model prefix; between equals, a price that names the provider wins. Unpriced is null. */
export function costOf(call: PricedCall, prices: readonly Price[]): number | null {
  const model = call.model ?? "";
  const bare =
    call.provider !== null && model.startsWith(`${call.provider}/`) ? model.slice(call.provider.length + 1) : model;
  const [price] = prices
    .filter(({ match }) => match.provider === undefined || match.provider === call.provider)
    .filter(({ match }) => model.startsWith(match.model ?? "") || bare.startsWith(match.model ?? ""))
    .sort((a, b) => specificity(b) - specificity(a));
  if (!price) return null;
  const read = Math.min(call.cache_read_tokens ?? 0, call.input_tokens);
  const written = Math.min(call.cache_write_tokens ?? 0, call.input_tokens - read);
  const input =
    (call.input_tokens - read - written) * price.input_per_mtok +
    read * (price.cache_read_per_mtok ?? price.input_per_mtok) +
    written * (price.cache_write_per_mtok ?? price.input_per_mtok);
  return (input + call.output_tokens * price.output_per_mtok) / 1_000_000;
}

function specificity({ match }: Price): number {
  return (match.model?.length ?? 0) * 2 + (match.provider === undefined ? 0 : 1);
}
