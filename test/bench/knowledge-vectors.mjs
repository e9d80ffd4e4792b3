// Synthetic vectors for the knowledge benchmark. They time a search, and say nothing of how well a real model finds things.
import { addRun } from '../../dist/plugins/knowledge/embedding.js';
import { RUN } from '../../dist/plugins/knowledge/vectors.js';

const [MODEL, DIMENSIONS] = ['synthetic/embed', 1536];
const random = () => Math.random() - 0.5;
/** Each passage's vector is another window on this noise. */
const noise = Float32Array.from({ length: 250_000 + DIMENSIONS }, random);
const vectorAt = (at) => noise.subarray(at, at + DIMENSIONS);
let answer = vectorAt(0);

export const embedder = {
  manifest: {
    id: 'synthetic',
    contributes: {
      providers: { synthetic: { description: 'Only embeds.', endpoint: { baseUrl: 'https://synthetic.example' } } },
      embedders: { synthetic: { description: 'Answers at once.' } },
    },
  },
  factory: () => ({
    providers: { synthetic: () => Promise.reject(new Error('It only embeds.')) },
    embedders: { synthetic: async () => ({ vectors: [answer] }) },
  }),
};

/** Gives every passage a vector. The function that it returns aims the next query at a random passage, and gives its text. */
export async function addVectors(server, { client, caller: { org } }) {
  const store = (await server.service('database')).unscoped();
  const all = [];
  for (const { id, passages } of await store.query('select id, passages from knowledge_documents')) {
    const vectors = Array.from({ length: passages }, (_, n) => vectorAt(all.push([id, n]) - 1));
    for (let first = 0; first < passages; first += RUN) await addRun(store, org, id, first, vectors.slice(first, first + RUN));
  }
  await store.query('update knowledge_documents set embedding_model = $1, dimensions = $2, embedded = passages', [
    MODEL,
    DIMENSIONS,
  ]);
  await client.request('PUT', `/api/orgs/${org}/profiles/synthetic`, { provider: 'synthetic' });
  await client.request('PUT', `/api/orgs/${org}/routing`, { embeddingModel: MODEL });
  return async () => {
    const at = Math.floor(Math.random() * all.length);
    // A cosine of about 0.3.
    answer = vectorAt(at).map((value) => value + 3 * random());
    return (await store.query('select text from knowledge_passages where document = $1 and n = $2', all[at]))[0].text;
  };
}
