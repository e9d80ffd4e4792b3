// Reads a week's record for changes that are worth putting to an admin.
import type { Proposal, Settings, Tally } from './entities.ts';
import { successOf } from './health.ts';
import type { Setup } from './settings.ts';

const [ENOUGH_CALLS, ENOUGH_RATINGS] = [20, 10];
const [POOR, GOOD] = [0.8, 0.95];
/** A cheap model must cost at most this share of the default one for a call. */
const CHEAP = 0.34;

export type Advice = Pick<Proposal, 'summary' | 'after' | 'evidence'>;

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const costOf = ({ costUsd, calls, failures }: Tally): number => costUsd / (calls - failures);
const recordOf = ({ model, calls, failures, up, down }: Tally): string =>
  `${model} failed in ${percent(failures / calls)} of ${calls} calls${up + down > 0 ? ` and had ${down} of ${up + down} replies rated down` : ''}`;

export function adviceFor(
  { model, fallbacks, cheapModel, lightTurns, rules = [] }: Setup['settings'],
  tallies: readonly Tally[],
): Advice[] {
  const known = tallies.filter(({ calls }) => calls >= ENOUGH_CALLS);
  const good = known.filter((tally) => successOf(tally) >= GOOD).sort((a, b) => successOf(b) - successOf(a));
  const tallyOf = (name: string | undefined): Tally | undefined => known.find((tally) => tally.model === name);
  const advice: Advice[] = [];
  const add = (action: string, after: Settings, ...evidence: Tally[]): void =>
    void advice.push({ summary: `${action} ${evidence.map(recordOf).join('; ')}.`, after, evidence });

  /** The first of a list, if it does poorly, and a later one that does well. */
  function rivals([first, ...rest]: readonly string[]): [Tally, Tally] | undefined {
    const [poor, better] = [tallyOf(first), good.find((tally) => rest.includes(tally.model))];
    return poor && better && successOf(poor) < POOR ? [poor, better] : undefined;
  }
  const raised = (names: readonly string[], name: string): string[] => [name, ...names.filter((other) => other !== name)];

  const [usual, pair] = [tallyOf(model), rivals([model, ...fallbacks])];
  if (pair) {
    const [first, ...rest] = raised([model, ...fallbacks], pair[1].model);
    add(`Make ${first} the default model, and ${model} a fallback.`, { model: first, fallbacks: rest }, ...pair);
  }
  const spare = good.find((tally) => tally !== usual);
  if (usual && spare && fallbacks.length === 0 && usual.failures / usual.calls > 1 - GOOD)
    add(`Fall back to ${spare.model}.`, { fallbacks: [spare.model] }, usual, spare);

  for (const rule of rules) {
    const found = (rule.by ?? 'order') === 'order' && rivals(rule.models);
    if (!found) continue;
    const changed = rules.map((other) => (other === rule ? { ...rule, models: raised(rule.models, found[1].model) } : other));
    add(`Put ${found[1].model} first in the rule ${JSON.stringify(rule.name)}.`, { rules: changed }, ...found);
  }

  const cheap = tallyOf(cheapModel);
  if (cheap && lightTurns !== false && cheap.up + cheap.down >= ENOUGH_RATINGS && successOf(cheap) < POOR)
    add(`Stop sending light turns to ${cheap.model}.`, { lightTurns: false }, cheap);
  const cheaper = usual && !cheapModel && usual.costUsd > 0 && good.find((tally) => costOf(tally) <= CHEAP * costOf(usual));
  if (cheaper)
    add(
      `Send light turns to ${cheaper.model}, whose calls cost ${percent(costOf(cheaper) / costOf(usual))} of the default's.`,
      { cheapModel: cheaper.model },
      cheaper,
      usual,
    );
  return advice;
}
