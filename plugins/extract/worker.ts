// The thread that reads one file.
import { parentPort, workerData } from 'node:worker_threads';
import { isProblem, type Section } from 'ffai-agent/sdk';
import { formatOf } from './formats.ts';
import { MOST_CHARACTERS, MOST_SECTIONS, tooLarge, unreadable } from './limits.ts';
import type { Job, Outcome } from './threads.ts';

const LONGEST_PLACE = 300;

const tidy = (text: string): string =>
  text
    .replace(/[^\S\n]+/g, ' ')
    .replace(/(?!\n)[\p{Cc}\u00ad\u200b]/gu, '')
    .replace(/ ?\n ?/g, '\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .toWellFormed();

function checked(found: readonly Section[]): Section[] {
  const sections = found
    .map(({ place, text, ...rest }) => ({ ...rest, place: tidy(place.slice(0, LONGEST_PLACE)), text: tidy(text) }))
    .filter(({ text }) => text !== '');
  if (sections.every(({ isUnread }) => isUnread)) throw unreadable('The file holds no text.', 'no_text');
  if (sections.length > MOST_SECTIONS) throw tooLarge(`The file has more than ${MOST_SECTIONS.toLocaleString('en')} sections.`);
  if (sections.reduce((sum, { text }) => sum + text.length, 0) > MOST_CHARACTERS)
    throw tooLarge(`The file holds more than ${MOST_CHARACTERS.toLocaleString('en')} characters.`);
  return sections;
}

async function outcomeOf({ name, bytes, charset }: Job): Promise<Outcome> {
  const read = await formatOf(name)();
  try {
    return { sections: checked(await read(bytes, charset)) };
  } catch (error) {
    const { status, code, message, fields } = isProblem(error)
      ? error
      : unreadable('The file cannot be read. It is damaged, or not in the format that its name says.');
    return { refusal: { status, code, message, fields } };
  }
}

parentPort!.postMessage(await outcomeOf(workerData as Job));
