// `node test/bench/knowledge.mjs [embedded|server] [PASSAGES]`: uploads generated passages and times searches over HTTP.
import { startTestServer } from 'ffai-agent/sdk/testing';
import { startPostgres } from '../support/postgres.js';
import { QUESTIONS } from './knowledge-questions.mjs';

const [storage = 'embedded', total = 100_000] = process.argv.slice(2);
const PER_DOCUMENT = 2500;
const VOCABULARY = 20_000;
const WORDS = 50;

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (most) => Math.floor(random() * most);

/** Made-up words, with the handbook's and the questions' own words scattered among the commonest 3,000. */
function vocabularyOf(language) {
  const letter = () =>
    language === 'en' ? 'bcdfgklmnprt'[below(12)] + 'aiou'[below(4)] : String.fromCodePoint(0x4e00 + below(3000));
  const words = Array.from({ length: VOCABULARY }, () => letter() + letter() + (language === 'en' ? letter() : ''));
  const segments = new Intl.Segmenter(language, { granularity: 'word' }).segment(QUESTIONS[language].flat().join(' '));
  const own = new Set([...segments].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment));
  for (const word of own) words.splice(below(3000), 0, word);
  return words;
}

const vocabularies = { en: vocabularyOf('en'), zh: vocabularyOf('zh') };
/** Words are drawn by Zipf's law. */
const draw = (language, count) =>
  Array.from({ length: count }, () => vocabularies[language][Math.floor(VOCABULARY ** random()) - 1]);
const joined = (language, words) => words.join(language === 'en' ? ' ' : '');

const postgres = storage === 'server' ? await startPostgres() : undefined;
const server = await startTestServer({ env: postgres ? { DATABASE_URL: `${postgres.url}/postgres` } : {} });
try {
  const admin = await server.addMember();
  const base = `/api/orgs/${admin.caller.org}`;
  await admin.client.request('PUT', `${base}/plugins/knowledge`, { enabled: true });
  const { client } = await server.addMember({ org: admin.caller.org });
  async function upload(name, texts) {
    const response = await fetch(`${server.url}${base}/knowledge/documents?name=${name}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${admin.key}` },
      body: texts.map((text) => `# §\n${text}`).join('\n'),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()).passages;
  }

  const sets = { 'en generated': [], 'zh generated': [], 'en written': QUESTIONS.en, 'zh written': QUESTIONS.zh };
  let passages = 0;
  const began = performance.now();
  for (let number = 0; passages < total; number++) {
    const language = number % 2 ? 'zh' : 'en';
    const drawn = Array.from({ length: PER_DOCUMENT }, () => draw(language, WORDS));
    passages += await upload(
      `${number}.md`,
      drawn.map((words) => joined(language, words)),
    );
    // Five words of the passage, and three that need not be in it.
    for (const words of drawn.slice(0, 5))
      sets[`${language} generated`].push([
        joined(language, words),
        joined(language, [...words.filter((_, at) => at % 10 === 0), ...draw(language, 3)]),
      ]);
  }
  // Each is filled up to the length of the others, or its shortness would favour it.
  for (const language of ['en', 'zh'])
    passages += await upload(
      `${language}.md`,
      QUESTIONS[language].map(([text]) => `${text} ${joined(language, draw(language, WORDS - 15))}`),
    );
  console.log(`${storage}: ${passages} passages uploaded in ${Math.round((performance.now() - began) / 1000)} s`);

  for (const [name, questions] of Object.entries(sets)) {
    const times = [];
    let right = 0;
    for (const [answer, query] of questions) {
      const start = performance.now();
      const found = await client.request('POST', `${base}/knowledge/search`, { query });
      times.push(performance.now() - start);
      if (found.passages.some(({ text }) => text.startsWith(answer))) right++;
    }
    times.sort((a, b) => a - b);
    const at = (share) => times[Math.ceil(times.length * share) - 1].toFixed(0);
    console.log(
      `${name}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, slowest ${at(1)} ms; ${right}/${times.length} in the first five`,
    );
  }
} finally {
  await server.stop();
  postgres?.stop();
}
