const [EMBEDDING, FEED_FORWARD, ALIGNMENT] = [64, 128, 32];
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
const TOKENS = ["<unk>", "<s>", "</s>", ...BYTES];
const [UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const entry = (key: string, type: number, ...value: Buffer[]) => Buffer.concat([text(key), u32(type), ...value]);
const list = (key: string, type: number, items: Buffer[]) => entry(key, ARRAY, u32(type), u64(items.length), ...items);

/**
 * A GGUF file of an untrained llama with one token for each byte. Whatever it reads, it likes the tokens in
 * `favourites` best, in that order. A favourite is `</s>`, an ASCII character, or any text, which becomes a token.
 */
export function tinyModel(favourites: string[]): Buffer {
  const phrases = favourites.filter((token) => token.length > 1 && !TOKENS.includes(token));
  const tokens = [...TOKENS, ...phrases];
  const ranked = favourites.map((token) => (token.length === 1 ? 3 + token.charCodeAt(0) : tokens.indexOf(token)));
  const liking = (token: number) => (ranked.includes(token) ? (ranked.length - ranked.indexOf(token)) / 4 : 0);
  const square = [EMBEDDING, EMBEDDING];
  // The block adds nothing, so the last layer always gets a vector of ones.
  const tensors: [name: string, shape: number[], valueInRow: (row: number) => number][] = [
    ["token_embd", [EMBEDDING, tokens.length], () => 1],
    ["output", [EMBEDDING, tokens.length], liking],
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => [name, [EMBEDDING], () => 1]),
    ...["q", "k", "v", "output"].map((name) => [`blk.0.attn_${name}`, square, () => 0]),
    ...["gate", "up"].map((name) => [`blk.0.ffn_${name}`, [EMBEDDING, FEED_FORWARD], () => 0]),
    ["blk.0.ffn_down", [FEED_FORWARD, EMBEDDING], () => 0],
  ];
  const sizes = {
    context_length: 32_768,
    embedding_length: EMBEDDING,
    feed_forward_length: FEED_FORWARD,
    block_count: 1,
    "attention.head_count": 1,
  };
  const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6];
  const metadata = [
    entry("general.architecture", STRING, text("llama")),
    ...Object.entries(sizes).map(([key, size]) => entry(`llama.${key}`, UINT32, u32(size))),
    entry("llama.attention.layer_norm_rms_epsilon", FLOAT32, f32(1e-5)),
    entry("tokenizer.ggml.model", STRING, text("llama")),
    // A space before the prompt would not match the grammar that the server builds for tool calls.
    entry("tokenizer.ggml.add_space_prefix", BOOL, Buffer.of(0)),
    list("tokenizer.ggml.tokens", STRING, tokens.map(text)),
    list(
      "tokenizer.ggml.token_type",
      INT32,
      [UNKNOWN, CONTROL, CONTROL, ...BYTES.map(() => BYTE), ...phrases.map(() => NORMAL)].map(u32),
    ),
  ];

  // Every tensor's size is a multiple of the alignment, so only the head needs padding.
  const data = tensors.map(([, [width, rows = 1], valueInRow]) =>
    Buffer.from(Float32Array.from({ length: width * rows }, (_, at) => valueInRow(Math.floor(at / width))).buffer),
  );
  const index = tensors.flatMap(([name, shape], at) => [
    text(`${name}.weight`),
    u32(shape.length),
    ...shape.map(u64),
    u32(0),
    u64(Buffer.concat(data.slice(0, at)).length),
  ]);
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(tensors.length),
    u64(metadata.length),
    ...metadata,
    ...index,
  ]);
  return Buffer.concat([head, Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT), ...data]);
}
