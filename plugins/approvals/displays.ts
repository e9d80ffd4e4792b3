// What the member is shown beside a tool's result. Its words are those of the plugin's page, in the member's language.
import { holds, type Display, type DisplayButton, type Member } from 'ffai-agent/sdk';
import type { ShownRequest } from './approvals.ts';

type Translate = (text: string) => string;

/** A call can show eight displays, and a page has up to 50 requests. */
const CARDS_A_LIST = 8;
const MOST_SINGLE_CARDS = 3;
const LISTED_DETAILS_CHARS = 600;

const STATUS = { draft: 'Draft', pending: 'Pending', approved: 'Approved', rejected: 'Rejected' };

const amountOf = ({ amount, currency }: ShownRequest): string | null => amount && `${amount} ${currency}`;

const mayDecide = ({ status, requester }: ShownRequest, member: Member): boolean =>
  status === 'pending' && requester.id !== member.id && holds(member, 'approvals.decide');

function tableOf(requests: readonly ShownRequest[], t: Translate): Display {
  const labels = { number: 'No.', title: 'Title', status: 'Status', amount: 'Amount', requester: 'Requester' };
  const rows = requests.map((request) => ({
    number: request.number,
    title: request.title,
    status: t(STATUS[request.status]),
    amount: amountOf(request),
    requester: request.requester.name,
  }));
  return {
    title: t('Approvals'),
    table: { columns: Object.entries(labels).map(([field, label]) => ({ field, label: t(label) })), rows },
  };
}

/** A press is the member's confirmation. Its call meets the same permissions and rules as the model's would. */
export function cardOf(request: ShownRequest, member: Member, t: Translate): Display {
  const { number, title, details, status, requester, decider, comment } = request;
  const input = { number };
  const buttons: DisplayButton[] = [];
  if (status === 'draft') buttons.push({ label: t('Submit'), primary: true, tool: 'approvals_submit', input });
  if (mayDecide(request, member))
    buttons.push(
      { label: t('Approve'), primary: true, tool: 'approvals_approve', input },
      { label: t('Reject'), tool: 'approvals_reject', input, ask: { field: 'comment', label: t('Reason') } },
    );
  const facts = {
    Status: t(STATUS[status]),
    Requester: requester.name,
    Amount: amountOf(request),
    'Decided by': decider?.name,
    Reason: comment,
  };
  return {
    title: `#${number} ${title}`.slice(0, 200),
    card: {
      text: details,
      facts: Object.entries(facts).flatMap(([label, value]) => (value ? { label: t(label), value } : [])),
      buttons,
    },
  };
}

/** A chat draws a list that is too large as text, so one long request would cost the others their buttons. */
function briefly(details: string, t: Translate): string {
  const line = details.replace(/\s+/g, ' ');
  return line.length <= LISTED_DETAILS_CHARS
    ? line
    : `${line.slice(0, LISTED_DETAILS_CHARS).toWellFormed()}… ${t('The rest is under Approvals.')}`;
}

/** The table, and a card for each request that the member can decide. */
export function listOf(requests: readonly ShownRequest[], member: Member, t: Translate): Display[] {
  if (requests.length === 0) return [];
  const singles = requests.filter((request) => mayDecide(request, member)).map((request) => cardOf(request, member, t));
  if (singles.length <= MOST_SINGLE_CARDS) return [tableOf(requests, t), ...singles];
  const cards = singles.map(({ title, card }) => ({ title, ...card, text: briefly(card?.text ?? '', t) }));
  const lists = Array.from({ length: Math.ceil(cards.length / CARDS_A_LIST) }, (_, n) => ({
    title: t('Waiting for your decision'),
    cards: cards.slice(n * CARDS_A_LIST, (n + 1) * CARDS_A_LIST),
  }));
  return [tableOf(requests, t), ...lists];
}
