import type { Section } from 'ffai-agent/sdk';

const LONGEST = 1000;
/** A Chinese character says as much as several letters. */
const LONGEST_IN_CHINESE = 400;
/** From the best place to cut to the worst. */
const BREAKS = [/\n\n/g, /[.!?]\s|[。！？]/g, /\n/g, /[\s，；、]/g];

function cutIn(window: string): number {
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index > window.length / 2) return last.index + last[0].length;
  }
  return window.length - (window.isWellFormed() ? 0 : 1);
}

/** Cuts long sections, where it can between paragraphs or sentences. */
export function* passagesOf(sections: readonly Section[]): Generator<Section> {
  for (const { place, text } of sections) {
    for (let start = 0; start < text.length;) {
      const characters = text.slice(start, start + LONGEST_IN_CHINESE).match(/[\u3040-\u9fff]/g)?.length ?? 0;
      const most = characters > LONGEST_IN_CHINESE / 2 ? LONGEST_IN_CHINESE : LONGEST;
      const end = text.length - start <= most * 1.2 ? text.length : start + cutIn(text.slice(start, start + most));
      yield { place, text: text.slice(start, end).trim() };
      start = end;
    }
  }
}

/** A passage is also found by its document's name and its headings. */
export const indexedText = (name: string, { place, text }: Section): string =>
  [name.replace(/\.\w+$/, ''), place.replace(/(^|, )(start|(page|lines?|rows?) [\d-]+)$/, ''), text].join('\n');
