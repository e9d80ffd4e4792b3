// What can be done with requests. The manifest checks permissions and input; this checks the data scope and the state.
import { Problem, createOnce, notFound, scopeFilter, type Asker, searchIn, searchTextOf, type Search } from 'ffai-agent/sdk';
import type { Page, Services, Table, Where } from 'ffai-agent/sdk';
import { RequestRows, type ApprovalRequest } from './entities.ts';

export type Used = Pick<Services, 'database' | 'directory' | 'audit'>;
export type RequestSearch = Search & { status?: ApprovalRequest['status']; from?: 'me' | 'others' };
export type NewRequest = { title: string; details?: string; amount?: string; currency?: string };

/** The name is null once the member has been removed. */
type Person = { id: string; name: string | null };

export interface ShownRequest extends Pick<
  ApprovalRequest,
  'number' | 'title' | 'details' | 'amount' | 'currency' | 'status' | 'comment' | 'department'
> {
  requester: Person;
  decider: Person | null;
  createdAt: string;
  submittedAt: string | null;
  decidedAt: string | null;
}

/** A draft is its requester's alone, whatever anyone's data scope. */
const visibleTo = ({ member }: Asker): Where<ApprovalRequest> => ({
  $or: [{ requester: member.id }, { status: { $ne: 'draft' } }],
  ...scopeFilter<ApprovalRequest>(member, { owner: 'requester', department: 'department' }),
});

export class Approvals {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  async search(asker: Asker, { status, from, ...search }: RequestSearch): Promise<Page<ShownRequest>> {
    const requester = from === 'me' ? asker.member.id : { $ne: asker.member.id };
    const where = { ...(status && { status }), ...(from && { requester }), ...visibleTo(asker) };
    const page = await searchIn(this.#table(asker), where, search);
    return { ...page, items: await this.#shown(asker, page.items) };
  }

  /** One outside the data scope looks the same as one that does not exist. */
  async get(asker: Asker, number: number): Promise<ShownRequest> {
    const row = await this.#table(asker).findOne({ number, ...visibleTo(asker) });
    if (!row) throw notFound('request');
    return (await this.#shown(asker, [row]))[0]!;
  }

  async create(asker: Asker, input: NewRequest, idempotencyKey?: string): Promise<ShownRequest> {
    const { org, member } = asker;
    const { title, details = '', amount = null, currency = null } = input;
    const content = { title, details, amount, currency };
    const number = await createOnce(this.#used.database, RequestRows, {
      org,
      own: { requester: member.id },
      idempotencyKey,
      input: content,
      row: {
        ...content,
        requester: member.id,
        department: null,
        status: 'draft',
        decider: null,
        comment: null,
        searchText: searchTextOf(title, details),
        createdAt: new Date(),
        submittedAt: null,
        decidedAt: null,
      },
      alongside: (number, store) =>
        this.#used.audit.append({ org, actor: `member:${member.id}`, type: 'approval.created', payload: { number } }, store),
    });
    return this.get(asker, number);
  }

  /** Nobody else can see a draft, so nobody else can submit it. */
  async submit(asker: Asker, number: number): Promise<ShownRequest> {
    const change = { status: 'pending', department: asker.member.department ?? null, submittedAt: new Date() } as const;
    return this.#move(asker, number, 'draft', change, 'approval.submitted');
  }

  async decide(asker: Asker, number: number, status: 'approved' | 'rejected', comment?: string): Promise<ShownRequest> {
    const decider = asker.member.id;
    if ((await this.get(asker, number)).requester.id === decider)
      throw new Problem(403, 'own_request', 'Nobody can approve or reject their own request. Ask another approver.');
    return this.#move(
      asker,
      number,
      'pending',
      { status, decider, comment: comment ?? null, decidedAt: new Date() },
      `approval.${status}`,
    );
  }

  /** The state that it leaves is part of the update's condition, so of two simultaneous moves only one changes the row. */
  async #move(
    asker: Asker,
    number: number,
    from: ApprovalRequest['status'],
    change: Partial<ApprovalRequest>,
    type: string,
  ): Promise<ShownRequest> {
    const { org, member } = asker;
    const hasMoved = await this.#used.database.scoped(org).transaction(async (store) => {
      if ((await store.table(RequestRows).update({ number, status: from, ...visibleTo(asker) }, change)) === 0) return false;
      await this.#used.audit.append({ org, actor: `member:${member.id}`, type, payload: { number } }, store);
      return true;
    });
    const request = await this.get(asker, number);
    if (!hasMoved) throw new Problem(409, `not_${from}`, `Request ${number} is already ${request.status}.`);
    return request;
  }

  #table({ org }: Asker): Table<ApprovalRequest> {
    return this.#used.database.scoped(org).table(RequestRows);
  }

  async #shown({ org }: Asker, rows: readonly ApprovalRequest[]): Promise<ShownRequest[]> {
    const ids = new Set(rows.flatMap(({ requester, decider }) => (decider ? [requester, decider] : [requester])));
    const members = await this.#used.directory.members(org, { id: { $in: [...ids] } });
    const names = new Map(members.map(({ id, name }) => [id, name]));
    const person = (id: string): Person => ({ id, name: names.get(id) ?? null });
    return rows.map((row) => ({
      number: row.number,
      title: row.title,
      status: row.status,
      amount: row.amount,
      currency: row.currency,
      details: row.details,
      requester: person(row.requester),
      department: row.department,
      decider: row.decider ? person(row.decider) : null,
      comment: row.comment,
      createdAt: row.createdAt.toISOString(),
      submittedAt: row.submittedAt?.toISOString() ?? null,
      decidedAt: row.decidedAt?.toISOString() ?? null,
    }));
  }
}
