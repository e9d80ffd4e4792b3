// The executor. A write is sent once, unless the server refused it unread for its token or asked for input first.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isInputRequiredResult } from '@modelcontextprotocol/client';
import type {
  CallToolResult,
  ElicitRequestFormParams,
  ElicitResult,
  InputRequiredResult,
  RequestOptions,
  Tool,
} from '@modelcontextprotocol/client';
import { Problem, messageOf, seal, unseal, type JsonObject, type NamedTool, type Suspended, type ToolCall } from 'ffai-agent/sdk';
import type { ClientUsed } from './entities.ts';
import { Exchange, type Step } from './exchange.ts';
import { isAnswer, isUnauthorised, reasonOf, scopeWanted, wasNotRun } from './failures.ts';
import { fill, questionOf, startFilling, type Filling } from './form.ts';
import { LIMITS } from './limits.ts';
import type { Link } from './link.ts';
import { connectionOf, type Links } from './links.ts';
import { compact, errorTextOf } from './output.ts';
import { READERS } from './readers.ts';
import type { Server } from './servers.ts';
import type { Access } from './transports.ts';

/** What a suspended call needs to go on. */
interface State {
  address: string;
  round: number;
  /** The forms that are left to fill, by the server's keys. */
  forms: [string, Filling][];
  inputResponses?: Record<string, ElicitResult>;
  requestState?: string;
  /** The further scope that the member has been asked to grant. */
  scope?: string;
  /** Names the open request of an older server. */
  parked?: string;
}

export interface Shared {
  readonly used: ClientUsed;
  readonly links: Links;
  readonly parked: Map<string, { exchange: Exchange; timer: NodeJS.Timeout }>;
  /** Told when a server could not be reached. */
  onFailure(server: Server): void;
}

export class Call {
  readonly #shared: Shared;
  readonly #server: Server;
  readonly #tool: NamedTool;
  readonly #input: JsonObject;
  readonly #call: ToolCall;
  #access?: Access;

  constructor(shared: Shared, server: Server, tool: NamedTool, input: JsonObject, call: ToolCall) {
    this.#shared = shared;
    this.#server = server;
    this.#tool = tool;
    this.#input = input;
    this.#call = call;
  }

  async run(): Promise<unknown> {
    const { resumed } = this.#call;
    if (!resumed) return this.#send({ address: this.#server.address, round: 0, forms: [] });
    const state = this.#unseal(resumed.state as string);
    if (state.address !== this.#server.address)
      throw new Error(`The address of ${this.#name} changed while its question waited.`);
    const [first, ...forms] = state.forms;
    if (!first && resumed.answer.decision !== 'allow')
      throw new Problem(403, 'not_connected', `The member declined to connect ${this.#name}.`);
    if (!first) return this.#send(state);
    if (state.parked && !this.#shared.parked.has(state.parked))
      throw new Error(`The open call to ${this.#name} was lost while its question waited, so the answer could not be given.`);
    const next = fill(first[1], resumed.answer, this.#say);
    if (!('action' in next)) return this.#ask({ ...state, forms: [[first[0], next], ...forms] });
    if (state.parked) return this.#resume(state, next);
    const answered = { ...state, forms, inputResponses: { ...state.inputResponses, [first[0]]: next } };
    return forms.length > 0 ? this.#ask(answered) : this.#send(answered);
  }

  get #name(): string {
    return `the MCP server ${this.#server.name}`;
  }

  readonly #say = (text: string): string => this.#shared.used.settings.plugin.translate(text, this.#call.member.language);
  readonly #clean = (text: string): string => this.#shared.used.redaction.values(text, this.#access?.values ?? []);

  /** An older server's session may have died since its last use. A ping finds that out before a write is risked. */
  async #open(): Promise<{ link: Link; isNew: boolean }> {
    const { link, isNew } = this.#shared.links.for(this.#server, this.#access!, this.#call.caller.member);
    const isAlive = await link.use(async () => {
      await link.opened;
      if (isNew || link.isModern || this.#tool.effect === 'read') return true;
      return link.client.ping({ timeout: LIMITS.connectMs }).then(() => true, isAnswer);
    });
    if (isAlive) return { link, isNew };
    link.retire();
    return this.#open();
  }

  async #send(state: State, isRetry = false): Promise<unknown> {
    const [{ links, used }, server, call] = [this.#shared, this.#server, this.#call];
    let [isSent, isReused] = [false, false];
    let [exchange, step]: [Exchange?, Step?] = [];
    try {
      this.#access = await links.accessFor(server, call.caller, call.signal);
      if (this.#tool.connection && !this.#access.token) return this.#connect(state);
      const { link, isNew } = await this.#open();
      call.signal.throwIfAborted();
      [isSent, isReused] = [true, !isNew];
      exchange = new Exchange(link, call, this.#clean, (options) => this.#request(link, state, options));
      step = await exchange.next(call);
    } catch (error) {
      const [token, scope] = [this.#access?.token, scopeWanted(error)];
      const isRefused = token !== undefined && (isUnauthorised(error) || scope !== undefined);
      if (isRefused) await used.credentials.refused(call.caller, connectionOf(server), token, scope);
      if (isRefused && scope && scope !== state.scope) return this.#connect({ ...state, scope });
      const isStale =
        isReused && this.#tool.effect === 'read' && !isAnswer(error) && (error as Problem).code !== 'reply_too_large';
      if ((isRefused ? !scope : isStale) && !isRetry && !call.signal.aborted) return this.#send(state, true);
      throw this.#failure(error, !isSent || wasNotRun(error), state);
    }
    return this.#take(step, exchange, state);
  }

  #request({ client }: Link, { inputResponses, requestState }: State, options: RequestOptions): Promise<CallToolResult> {
    const { tool: name, reader } = this.#tool.run as { tool: string; reader?: string };
    const more = { ...(inputResponses && { inputResponses }), ...(requestState !== undefined && { requestState }) };
    if (reader) return READERS[reader]!.read(client, this.#input, { ...options, allowInputRequired: false });
    // Given the definition, the library neither lists the tools nor sends the call a second time.
    const toolDefinition = { name, inputSchema: this.#tool.input } as Tool;
    return client.callTool({ name, arguments: this.#input, ...more }, { ...options, toolDefinition });
  }

  async #resume(state: State, answer: ElicitResult): Promise<unknown> {
    const { exchange, timer } = this.#shared.parked.get(state.parked!)!;
    clearTimeout(timer);
    this.#shared.parked.delete(state.parked!);
    this.#access = exchange.link.access;
    const step = await exchange.next(this.#call, answer).catch((error: unknown) => {
      throw this.#failure(error, false, state);
    });
    return this.#take(step, exchange, state);
  }

  async #take(raw: Step, exchange: Exchange, { address, round }: State): Promise<unknown> {
    const step = this.#access!.values.length > 0 ? (JSON.parse(this.#clean(JSON.stringify(raw))) as Step) : raw;
    if (step.result && !isInputRequiredResult(step.result)) return this.#finish(step.result);
    const state: State = { address, round: round + 1, forms: [] };
    try {
      if (round >= LIMITS.inputRounds) throw new Error(`It asked for input more than ${LIMITS.inputRounds} times.`);
      const { inputRequests = {}, requestState } = (step.result ?? {}) as InputRequiredResult;
      const forms = step.form ? [['', { params: step.form }] as const] : Object.entries(inputRequests);
      state.forms = forms.map(([key, { params }]) => [key, startFilling((params ?? {}) as ElicitRequestFormParams)]);
      state.requestState = requestState;
    } catch (error) {
      exchange.cancel();
      throw new Error(`The call to ${this.#name} was given up. ${messageOf(error)}`, { cause: error });
    }
    if (step.form) state.parked = this.#park(exchange);
    if (state.forms.length > 0) return this.#ask(state);
    await sleep(250, undefined, { signal: this.#call.signal });
    return this.#send(state);
  }

  #park(exchange: Exchange): string {
    const [id, { parked }] = [randomUUID(), this.#shared];
    const timer = setTimeout(() => parked.delete(id) && exchange.cancel(), LIMITS.answerMs).unref();
    parked.set(id, { exchange, timer });
    return id;
  }

  #finish(result: CallToolResult): unknown {
    if (result.isError) throw new Problem(422, 'mcp_tool_error', errorTextOf(result));
    const { content = [], structuredContent } = result;
    if (this.#call.session.kind !== 'call') return compact(this.#shared.used.files, this.#call, result);
    return structuredContent === undefined ? { content } : { content, structuredContent };
  }

  /** Only a `Problem` under 500 tells the kernel that nothing was changed. */
  #failure(error: unknown, isUnrun: boolean, { round }: State): Error {
    const reason = this.#clean(reasonOf(error));
    if (!isAnswer(error) && !this.#call.signal.aborted) this.#shared.onFailure(this.#server);
    if (isAnswer(error) && (isUnrun || this.#tool.effect === 'read'))
      return new Problem(422, 'mcp_error', `The call to ${this.#name} was refused: ${reason}`);
    if (isUnrun && round === 0)
      return new Problem(424, 'mcp_unavailable', `The call did not run, because ${this.#name} cannot be used now. ${reason}`);
    return new Error(`The call to ${this.#name} did not finish. ${reason}`);
  }

  #connect(state: State): Suspended {
    const server = this.#server;
    return this.#suspend(
      { kind: 'connect', connection: connectionOf(server), title: server.name, method: 'browser' },
      { ...state, forms: [] },
    );
  }

  #ask(state: State): Suspended {
    return this.#suspend(questionOf(this.#server.name, state.forms[0]![1], this.#say), state);
  }

  /** A server's state often has the shape of a secret, which the kernel would redact. So it is sealed, and written in hex. */
  #suspend(ask: Suspended['ask'], state: State): Suspended {
    const { keys } = this.#shared.used;
    const id = keys.previousId ?? keys.id;
    const sealed = seal(keys.derive('questions', id), this.#call.caller.member, Buffer.from(JSON.stringify(state)));
    return this.#call.suspend(ask, `${id} ${Buffer.from(sealed, 'base64').toString('hex')}`);
  }

  #unseal(text: string): State {
    const [id, hex] = text.split(' ');
    const key = this.#shared.used.keys.derive('questions', id);
    return JSON.parse(unseal(key, this.#call.caller.member, Buffer.from(hex!, 'hex').toString('base64')).toString()) as State;
  }
}
