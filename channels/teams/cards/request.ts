// A confirmation, a question or a plan, and later its outcome.
import type { ChatCard } from 'ffai-agent/sdk';
import { HEADING, actionRows, cardOf, columns, escaped, inert, link, plain, type Element } from './elements.ts';
import { button } from './presses.ts';

const STYLES = { primary: 'positive', danger: 'destructive' };

export function requestCard({ id: card, title, text, facts = [], choices = [], input, buttons = [] }: ChatCard): Element {
  const body = [plain(title, HEADING)];
  if (text) body.push(plain(text));
  for (const [index, { label, value }] of facts.entries())
    body.push({
      ...columns([1, [plain(label, { isSubtle: true })]], [3, [plain(value)]]),
      ...(index > 0 && { spacing: 'small' }),
    });
  if (choices.length > 0)
    body.push({
      type: 'Input.ChoiceSet',
      id: 'choice',
      style: 'expanded',
      wrap: true,
      choices: choices.map(({ label, value }) => ({ title: escaped(label), value })),
    });
  if (input) body.push({ type: 'Input.Text', id: 'text', label: inert(input.label), isMultiline: true });
  const actions = buttons.map(({ id, label, style, url }) =>
    url ? link(label, url) : button(label, { card: { card, button: id } }, { style: style && STYLES[style] }),
  );
  return cardOf([...body, ...actionRows(actions)]);
}
