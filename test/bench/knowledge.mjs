// `npm run bench:knowledge [-- embedded|server]`: uploads 100,000 passages of real manuals, and times searches over HTTP.
import { startTestServer } from 'ffai-agent/sdk/testing';
import { passagesOf } from '../../dist/plugins/knowledge/passages.js';
import { startPostgres } from '../support/postgres.js';
import { corpus } from './knowledge-corpus.mjs';
import { QUESTIONS } from './knowledge-questions.mjs';
import { addVectors, embedder } from './knowledge-vectors.mjs';
import { WORDINGS } from './knowledge-wordings.mjs';

const [storage = 'embedded'] = process.argv.slice(2);
const documents = corpus();

// A few pages hold a replacement character, which the upload takes for a wrong charset.
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('\ufffd', '&#xfffd;');
const headingsOf = (place) =>
  place.split(' > ').map((title, at) => `<h${Math.min(at + 1, 6)}>${escaped(title)}</h${Math.min(at + 1, 6)}>`);
/** Each passage has its own section, so that the server stores the passages for which the questions were written. */
const pageOf = (sections) =>
  [...passagesOf(sections)].flatMap(({ place, text }) => [...headingsOf(place), `<pre>${escaped(text)}</pre>`]).join('');
const spaced = (text) => text.replace(/\s+/g, ' ').trim();

/** The CPU is this process's, so it covers the database only when that is embedded. */
function report(label, samples) {
  for (const clock of postgres ? ['wall'] : ['wall', 'cpu']) {
    const times = samples.map((sample) => sample[clock]).sort((a, b) => a - b);
    const at = (share) => times[Math.ceil(times.length * share) - 1].toFixed(0);
    console.log(`${label}, ${clock}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, slowest ${at(1)} ms`);
  }
}

const postgres = storage === 'server' ? await startPostgres() : undefined;
const server = await startTestServer({ plugins: [embedder], env: postgres ? { DATABASE_URL: `${postgres.url}/postgres` } : {} });
try {
  const admin = await server.addMember();
  const base = `/api/orgs/${admin.caller.org}`;
  await admin.client.request('PUT', `${base}/plugins/knowledge`, { enabled: true });
  const { client } = await server.addMember({ org: admin.caller.org });

  const passages = { en: 0, zh: 0 };
  const began = performance.now();
  for (const { language, name, sections } of documents) {
    const response = await fetch(`${server.url}${base}/knowledge/documents?${new URLSearchParams({ name })}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${admin.key}` },
      body: pageOf(sections),
    });
    if (!response.ok) throw new Error(await response.text());
    passages[language] += (await response.json()).passages;
  }
  const seconds = Math.round((performance.now() - began) / 1000);
  console.log(`${storage}: ${passages.en} en and ${passages.zh} zh passages, ${documents.length} documents, ${seconds} s`);

  async function search(question, times) {
    const [start, before] = [performance.now(), process.cpuUsage()];
    const found = await client.request('POST', `${base}/knowledge/search`, question);
    const { user, system } = process.cpuUsage(before);
    times.push({ wall: performance.now() - start, cpu: (user + system) / 1000 });
    return found.passages.map(({ text }) => spaced(text));
  }

  for (const [language, sets] of Object.entries(QUESTIONS))
    for (const isReworded of [false, true]) {
      const [label, times] = [`${language} ${isReworded ? 'with wordings' : 'alone'}`, []];
      for (const [name, all] of Object.entries(sets)) {
        const wordings = WORDINGS[language][name];
        const questions = isReworded ? all.slice(0, wordings.length) : all;
        let right = 0;
        for (const [at, [query, phrase]] of questions.entries()) {
          const texts = await search({ query, alsoAs: isReworded ? wordings[at] : [] }, times);
          if (texts.some((text) => text.includes(spaced(phrase)))) right++;
        }
        console.log(`${label}, ${name}: ${right}/${questions.length} in the first five`);
      }
      report(label, times);
    }

  const planted = await addVectors(server, admin);
  const asked = Object.entries(QUESTIONS).flatMap(([language, { heldOut }]) =>
    heldOut.map(([query], at) => ({ query, alsoAs: WORDINGS[language].heldOut[at] })),
  );
  const first = [];
  await search(asked[0], first);
  report('the first search with vectors', first);
  for (const isReworded of [false, true]) {
    const [label, times] = [`with vectors${isReworded ? ' and wordings' : ''}`, []];
    let right = 0;
    for (const { query, alsoAs } of asked) {
      const text = spaced(await planted());
      if ((await search({ query, alsoAs: isReworded ? alsoAs : [] }, times)).includes(text)) right++;
    }
    console.log(`${label}: ${right}/${asked.length} planted passages in the first five`);
    report(label, times);
  }
} finally {
  await server.stop();
  postgres?.stop();
}
