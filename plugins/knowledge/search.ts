// A search by words, blended with one by meaning where there is a model that may see the query.
import type { Asker, Payer, Services } from 'ffai-agent/sdk';
import { meaningOf } from './meaning.ts';
import { queryOf } from './query.ts';
import { blended, type Passage } from './ranking.ts';
import { byWords } from './words.ts';

export interface Question {
  readonly query: string;
  readonly alsoAs?: readonly string[];
  readonly limit?: number;
}

export type Used = Pick<Services, 'database' | 'models' | 'routing' | 'orgs'>;

type Search = (asker: Asker, payer: Payer, question: Question) => Promise<{ passages: Omit<Passage, 'n'>[] }>;

export function searchOf(used: Used): Search {
  const byMeaning = meaningOf(used);
  return async (asker, payer, { query, alsoAs = [], limit = 5 }) => {
    const [store, org] = [used.database.unscoped(), await used.orgs.get(asker.org)];
    const model = org && (await used.routing.embeddingModel({ org }, 'session' in payer ? payer.session.folder : undefined));
    const rankings = await Promise.all([
      byWords(store, asker, queryOf([query, ...alsoAs])),
      model ? byMeaning(store, asker, payer, model, query) : [],
    ]);
    const passages = blended(rankings).slice(0, limit);
    return { passages: passages.map(({ documentId, document, place, text }) => ({ documentId, document, place, text })) };
  };
}
