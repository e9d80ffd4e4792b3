import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError, estimateTokens, messageOf, tokensIn } from '../../sdk/index.ts';
import type { Block, JsonObject, ModelCall, ModelReply, ModelRequest, Route, RouteQuery, Usage } from '../../sdk/index.ts';
import { within } from '../deadline.ts';
import { contextFor } from '../invoke/context.ts';
import { Draft } from './draft.ts';
import { NO_USAGE, Stop, type Turn } from './turn.ts';

/** So that no router can keep a turn going round. */
const MOST_ATTEMPTS = 20;

export interface Question {
  readonly purpose: string;
  readonly model?: string;
  readonly prompt: (route: Route) => Promise<Omit<ModelRequest, 'model'>>;
  /** Given for a reply that is part of the conversation. */
  readonly onCall?: (call: ModelCall) => void;
}

/** One model call that was charged. It has a reply or an error, and in either case what was said. */
export interface Attempt {
  readonly request: ModelRequest;
  readonly said: Block[];
  readonly reply?: ModelReply;
  readonly error?: unknown;
  readonly hasOutput: boolean;
  /** The payload of its `model.called` event. */
  readonly audit: JsonObject & { model: string; usage: Usage; costUsd: number };
}

export const nameOf = ({ provider, model }: Route): string => `${provider}/${model}`;

function follow(turn: Turn, route: Route, purpose: string): Route {
  if (purpose === 'turn' && turn.route && nameOf(turn.route) === nameOf(route)) return route;
  if (purpose === 'turn') turn.route = route;
  turn.ledger.record('model.routed', { model: nameOf(route), purpose, reason: route.reason });
  return route;
}

/** Throws past a hard limit, and otherwise returns what the router needs to know. */
async function checkBudget(turn: Turn, { purpose, model }: Pick<Question, 'purpose' | 'model'>): Promise<RouteQuery> {
  const answer = await turn.core.ask('The budget', turn.asked.budget.check(turn.spender));
  if (answer.allowed !== true) throw new Stop('quota_exceeded', 'quota_exceeded', answer.reason);
  return { rights: turn.rights, purpose, model, isNearLimit: answer.isNearLimit === true };
}

export async function admit(turn: Turn, question: Pick<Question, 'purpose' | 'model'>): Promise<[RouteQuery, Route]> {
  const query = await checkBudget(turn, question);
  return [query, follow(turn, await turn.core.ask('The router', turn.asked.router.route(query)), query.purpose)];
}

/** For a call that was cut short, or whose provider reports nothing. Unknown is not zero. */
function estimate({ system, messages, tools }: Omit<ModelRequest, 'model'>, said: Block[], calls: readonly ModelCall[]): Usage {
  const offered = tools.map(({ name, description, input }) => name + description + JSON.stringify(input)).join();
  const input = messages.reduce((tokens, message) => tokens + tokensIn(message), estimateTokens(system + offered));
  return {
    ...NO_USAGE,
    input,
    output: tokensIn({ role: 'assistant', content: said, at: '' }) + estimateTokens(calls.map((call) => call.arguments).join()),
  };
}

async function attempt(turn: Turn, route: Route, question: Question): Promise<Attempt> {
  const entry = turn.core.host.list('providers').find(({ name, plugin }) => name === route.provider && plugin.isOn(turn.rights));
  if (!entry)
    throw new Stop('error', 'model_unavailable', `The provider "${route.provider}" is not switched on in this organisation.`);
  const request = { ...(await question.prompt(route)), model: route.model };
  const provider = await (entry.plugin.active
    ? entry.load()
    : within(entry.load(), turn.core.limits.toolMs, 'Loading the provider', turn.signal));
  turn.signal.throwIfAborted();

  const startedAt = Date.now();
  const draft = new Draft(turn, question.onCall);
  let reply: ModelReply | undefined;
  let error: unknown;
  try {
    reply = await within(
      provider(request, draft, contextFor(turn, entry.plugin, 0, draft.signal)),
      turn.terms.timeoutMs,
      'The model',
      draft.signal,
    );
  } catch (thrown) {
    error = thrown;
  }
  const said = draft.close();
  if (draft.hasStalled) turn.ledger.record('model.stalled', { model: nameOf(route) });

  // A provider that refused the request charges nothing for it; one that was left in mid-reply does.
  const isEstimate = !reply?.usage && (reply !== undefined || draft.hasOutput || draft.signal.aborted);
  const usage = reply?.usage ?? (isEstimate ? estimate(request, said, reply?.calls ?? []) : NO_USAGE);
  let costUsd = 0;
  try {
    const charged = await turn.core.ask('The budget', turn.asked.budget.charge(turn.spender, route, usage));
    turn.ledger.attach(charged.rows);
    costUsd = charged.costUsd;
  } catch (thrown) {
    // The turn ends, but the call was made, so it is still audited.
    [reply, error] = [undefined, thrown];
  }
  turn.spend(usage, costUsd);
  const stop = reply?.stop ?? (error instanceof Stop ? error.subtype : isModelError(error) ? error.code : 'error');
  const audit = {
    costUsd,
    estimated: isEstimate || undefined,
    model: nameOf(route),
    ms: Date.now() - startedAt,
    purpose: question.purpose,
    stop,
    usage,
  };
  return { request, said, reply, error, hasOutput: draft.hasOutput, audit };
}

export const isModelError = (error: unknown): error is ModelError => error instanceof Error && error.name === 'ModelError';

/** Every model call goes through here: routed, budgeted, and tried again as the router says. The caller records the last attempt. */
export async function askModel(turn: Turn, question: Question): Promise<Attempt> {
  let [query, route] = await admit(turn, question);
  for (let failures = 1; ; failures++) {
    const last = await attempt(turn, route, question);
    const { error } = last;
    // Output that was shown, or a read that was started, cannot be taken back.
    if (last.hasOutput || !isModelError(error) || failures === MOST_ATTEMPTS) return last;
    const hasHistory = last.request.messages.includes(turn.ledger.messages[turn.ledger.turn.from - 1]!);
    const recovering = Promise.resolve().then(() =>
      turn.asked.router.recover(query, {
        route,
        error,
        failures,
        promptTokens: estimate(last.request, [], []).input,
        hasHistory,
      }),
    );
    const next = await Promise.resolve(turn.core.ask('The router', recovering)).catch((err: unknown) =>
      turn.core.log.error({ err }, messageOf(err)),
    );
    if (!next) return last;
    turn.ledger.record('model.called', last.audit);
    await sleep(next.delayMs, undefined, { signal: turn.signal });
    await turn.commit();
    query = await checkBudget(turn, question);
    route = follow(turn, next.route, question.purpose);
  }
}
