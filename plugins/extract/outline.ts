import type { Section } from 'ffai-agent/sdk';

/** Gathers lines under their headings. A section's place is the path of headings above it. */
export class Outline {
  readonly #parts: { place: string; lines: string[] }[] = [{ place: 'start', lines: [] }];
  #path: { level: number; title: string }[] = [];

  heading(level: number, title: string): void {
    if (title === '') return;
    const last = this.#path.at(-1);
    // A heading with nothing under it would be lost, unless the next one has it in its path.
    if (last && last.level >= level) this.#keepLoneHeading();
    this.#path = [...this.#path.filter((above) => above.level < level), { level, title }];
    this.#parts.push({ place: this.#path.map((above) => above.title.slice(0, 100)).join(' > '), lines: [] });
    if (title.length > 100) this.line(title);
  }

  line(text: string): void {
    this.#parts.at(-1)!.lines.push(text);
  }

  sections(): Section[] {
    this.#keepLoneHeading();
    return this.#parts.map(({ place, lines }) => ({ place, text: lines.join('\n') }));
  }

  #keepLoneHeading(): void {
    if (this.#parts.at(-1)!.lines.every((line) => line.trim() === '')) this.line(this.#path.at(-1)?.title ?? '');
  }
}
