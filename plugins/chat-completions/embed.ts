import { ModelError, estimateTokens, type Dialect, type Embedder, type Wire } from 'ffai-agent/sdk';
import type { Targets } from './targets.ts';

/** What small servers take by default. */
const USUAL_BATCH = 32;
/** A third of OpenAI's limit for a request, since this is an estimate. */
const BATCH_TOKENS = 100_000;

function batchesOf(texts: readonly string[], most: number): string[][] {
  const batches: string[][] = [];
  let tokens = Infinity;
  for (const text of texts) {
    const size = estimateTokens(text);
    if ((tokens += size) > BATCH_TOKENS || batches.at(-1)!.length === most) {
      batches.push([]);
      tokens = size;
    }
    // An empty text is refused.
    batches.at(-1)!.push(text || ' ');
  }
  return batches;
}

export const embedderFor =
  (wire: Wire, { batch = USUAL_BATCH }: Dialect, target: Targets): Embedder =>
  async ({ endpoint, model, texts }, { signal }) => {
    const to = await target(endpoint!, '/embeddings');
    const vectors: Float32Array[] = [];
    let tokens = 0;
    for (const input of batchesOf(texts, batch)) {
      const body = { model, input, encoding_format: 'float' };
      const { data, usage } = await wire.list<{ index?: number; embedding?: number[] }>(to, signal, body);
      if (data.length !== input.length || !data.every(({ embedding }) => Array.isArray(embedding) && embedding.length > 0))
        throw new ModelError('model_bad_stream', 'The model did not give one vector for each text.');
      // Gemini leaves out an index of zero.
      for (const { embedding } of data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)))
        vectors.push(Float32Array.from(embedding!));
      const counted = usage as { prompt_tokens?: number; total_tokens?: number } | undefined;
      tokens += wire.count(counted?.prompt_tokens ?? counted?.total_tokens);
    }
    return { vectors, usage: tokens > 0 ? { input: tokens, output: 0, cacheRead: 0, cacheWrite: 0 } : undefined };
  };
