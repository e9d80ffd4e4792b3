import {
  ExpressionParser,
  FormatStringApi,
  RegexApi,
  computed,
  createBasicCatalogFunctions,
  createFunctionImplementation,
  getValue,
  setValue,
  signal,
} from '@a2ui/web_core/v0_9';
import { locale } from 'ffai-agent/sdk/ui';
import { wordsOf } from './define.tsx';
import { matches } from './matching.ts';

const MOST_CHARS = 2000;

/** The last answer for each pattern stands until the next comes, so that a message does not flicker as one types. */
const answers = new Map<string, boolean>();

const regex = createFunctionImplementation(RegexApi, ({ pattern, value }, _context, stale) => {
  const answer = signal(answers.get(pattern) ?? false);
  void matches(pattern, value, stale).then((fits) => {
    answers.set(pattern, fits);
    setValue(answer, fits);
  });
  return answer;
});

/** A template can come from the data, so the standard one could be made to expand itself without end. */
const formatString = createFunctionImplementation(FormatStringApi, ({ value }, context) => {
  if (value.length > MOST_CHARS || value.includes('formatString')) return value.slice(0, MOST_CHARS);
  const parts = new ExpressionParser().parse(value).map((part) => context.resolveSignal(part));
  return computed(() =>
    parts.reduce((text: string, part) => text + wordsOf(getValue(part)).slice(0, MOST_CHARS - text.length), ''),
  );
});

/** Without `openUrl`, which an expression could call with no press. A button draws it as a link. */
export const FUNCTIONS = [
  ...createBasicCatalogFunctions({ locale }).filter(({ name }) => !['regex', 'formatString', 'openUrl'].includes(name)),
  regex,
  formatString,
];
