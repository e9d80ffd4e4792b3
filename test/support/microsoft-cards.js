// Cards of every kind that the Teams channel makes.
import { displayCard } from '../../dist/channels/teams/cards/display.js';
import { requestCard } from '../../dist/channels/teams/cards/request.js';
import { build } from '../../dist/plugins/displays/build.js';
import { column, messagesOf, text } from './displays.js';

export const ID = '0b0c6c1e-58a4-4b5f-9d55-1d1f0e5f7a10';
export const MARKUP =
  '**R&D** <b>x</b> _y_ [z](http://127.0.0.1/z) ![i](http://127.0.0.1/i.png) {{DATE(2027-01-04T09:00:00Z)}} <at>Agent</at> &lt;';

const AUTHOR = { id: 'shop', lock: { runtime: 'process' }, manifest: {} };

export const cardFor = (display) =>
  displayCard(
    { id: ID, version: 1, ...build(display, AUTHOR) },
    { language: 'en', url: 'https://agent.example.com/', t: (words) => words },
  );

export const orders = (count) =>
  Array.from({ length: count }, (_, n) => ({
    order: `SO-${1040 + n}`,
    customer: `Customer ${n + 1}`,
    status: n % 3 ? 'Open' : 'On hold',
    total: 180.5 * (n + 1),
  }));

const at = (path) => ({ path });
const options = (...values) => values.map((value) => ({ label: value, value }));
const pressing = (id, label, context, more) => [
  text(`${id}-label`, label),
  { id, component: 'Button', child: `${id}-label`, action: { event: { name: id, context } }, ...more },
];

export const samples = () => ({
  confirmation: requestCard({
    id: ID,
    title: 'Approve this action?',
    text: 'Cancel order SO-1042.',
    facts: [
      { label: 'Order', value: 'SO-1042' },
      { label: 'Reason', value: 'Ordered twice.\nThe second one stands.' },
    ],
    buttons: [
      { id: 'allow', label: 'Approve', style: 'primary' },
      { id: 'deny', label: 'Deny', style: 'danger' },
      { id: 'web', label: 'Open', url: 'https://agent.example.com/' },
    ],
  }),
  question: requestCard({
    id: ID,
    title: MARKUP,
    text: MARKUP,
    facts: [{ label: 'Name', value: MARKUP }],
    choices: options('1. North', MARKUP),
    input: { label: MARKUP },
    buttons: [{ id: 'answer', label: 'Answer', style: 'primary' }],
  }),
  table: cardFor({ title: 'Open orders', table: { rows: orders(1200) } }),
  chart: cardFor({
    title: 'Sales',
    chart: { kind: 'bar', x: 'customer', series: [{ field: 'total', label: 'Total' }], rows: orders(3) },
  }),
  record: cardFor({
    title: 'Order SO-1042',
    card: {
      text: MARKUP,
      facts: [
        { label: 'Total', value: '180.00 USD' },
        { label: 'Status', value: 'On hold' },
        { label: 'Customer', value: MARKUP },
        { label: 'Due', value: '4 January' },
      ],
      buttons: [
        { label: 'Release', primary: true, tool: 'shop_release', input: { number: 1042 } },
        { label: 'Cancel', tool: 'shop_cancel', input: { number: 1042 }, ask: { field: 'reason', label: 'Reason' } },
      ],
    },
  }),
  form: cardFor({
    title: 'Request leave',
    messages: messagesOf(
      [
        column('root', ['intro', 'left', 'day', 'days', 'kind', 'cover', 'paid', 'note', 'photo', 'rule', 'send']),
        text(
          'intro',
          '## Before you send\nRead the **policy**, and [ask](https://example.com) if unsure.\n\n- Two weeks ahead\n- ![i](http://127.0.0.1/i.png) <img src="http://127.0.0.1/j.png">\n\n```\nleave --days 3\n```',
        ),
        text('left', {
          call: 'formatString',
          args: { value: 'You have ${formatNumber(value: ${/left}, decimals: 1)} days left.' },
          returnType: 'string',
        }),
        { id: 'day', component: 'DateTimeInput', label: 'First day', enableDate: true, value: at('/leave/day') },
        { id: 'days', component: 'Slider', label: 'Days', min: 1, max: 10, value: at('/leave/days') },
        { id: 'kind', component: 'ChoicePicker', label: 'Kind', options: options('Holiday', 'Study'), value: at('/leave/kind') },
        {
          id: 'cover',
          component: 'ChoicePicker',
          label: 'Cover',
          variant: 'multipleSelection',
          options: options('Sales, north', 'Support'),
          value: at('/leave/cover'),
        },
        { id: 'paid', component: 'CheckBox', label: 'Paid', value: at('/leave/paid') },
        { id: 'note', component: 'TextField', label: 'Note', value: at('/note') },
        { id: 'photo', component: 'Image', url: 'http://127.0.0.1/k.png', description: 'A calendar' },
        { id: 'rule', component: 'Divider' },
        ...pressing('send', 'Send', { leave: at('/leave'), note: at('/note') }, { variant: 'primary' }),
      ],
      { left: 12, note: 'Draft', leave: { day: '2027-01-04', days: 1, kind: ['Holiday'], cover: [], paid: true, year: 2027 } },
    ),
  }),
  list: cardFor({
    title: 'Pending approvals',
    messages: messagesOf(
      [
        { id: 'root', component: 'List', children: { componentId: 'item', path: '/items' } },
        { id: 'item', component: 'Card', child: 'row' },
        { id: 'row', component: 'Row', children: ['name', 'approve'] },
        text('name', at('order')),
        ...pressing('approve', 'Approve', { order: at('order') }),
      ],
      { items: orders(2) },
    ),
  }),
});
