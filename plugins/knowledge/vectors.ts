// Compact vectors: a bit for each dimension's sign, for a first pass, and a byte for each dimension, to score the nearest.

/** Passages in a call to the model, and in a row of `knowledge_vectors`. Stored rows depend on it. */
export const RUN = 32;
export const MOST_DIMENSIONS = 8192;

const wordsFor = (dimensions: number): number => Math.ceil(dimensions / 32);

export function signsOf(vector: Float32Array): Int32Array {
  const signs = new Int32Array(wordsFor(vector.length));
  for (let at = 0; at < vector.length; at++) signs[at >> 5]! |= Number(vector[at]! > 0) << (at & 31);
  return signs;
}

/** The scale is not kept, since a cosine does not depend on it. */
export function bytesOf(vector: Float32Array): Int8Array {
  let most = 0;
  for (let at = 0; at < vector.length; at++) most = Math.max(most, Math.abs(vector[at]!));
  const bytes = new Int8Array(vector.length);
  for (let at = 0; at < vector.length; at++) bytes[at] = Math.round((vector[at]! * 127) / most);
  return bytes;
}

export function cosine(query: Float32Array, bytes: Int8Array): number {
  let [product, left, right] = [0, 0, 0];
  for (let at = 0; at < query.length; at++) {
    product += query[at]! * bytes[at]!;
    left += query[at]! * query[at]!;
    right += bytes[at]! * bytes[at]!;
  }
  return product / Math.sqrt(left * right);
}

/** In how many signs the query differs from those that begin at `start`. */
function distance(query: Int32Array, signs: Int32Array, start: number): number {
  let total = 0;
  for (let at = 0; at < query.length; at++) {
    let bits = query[at]! ^ signs[start + at]!;
    bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    total += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return total;
}

export interface Near {
  readonly document: string;
  readonly n: number;
  readonly distance: number;
}

/** The passages whose signs are most like the query's, given the signs of each document's passages. */
export function nearest(query: Int32Array, documents: ReadonlyMap<string, Int32Array>, most: number): Near[] {
  const bestOf = (found: Near[]): Near[] => found.sort((a, b) => a.distance - b.distance).slice(0, most);
  let found: Near[] = [];
  let bar = Infinity;
  for (const [document, signs] of documents)
    for (let n = 0; n * query.length < signs.length; n++) {
      const apart = distance(query, signs, n * query.length);
      if (apart >= bar || found.push({ document, n, distance: apart }) < 2 * most) continue;
      found = bestOf(found);
      bar = found.at(-1)!.distance;
    }
  return bestOf(found);
}
