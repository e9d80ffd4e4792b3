import assert from 'node:assert/strict';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { docx, pdf, xlsx } from '../support/documents.js';
import { calls, useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';

describe('Reading documents', () => {
  const lab = useLab();
  const read = async (name, content, charset) =>
    (await (await lab.server.service('extract')).sections(name, Buffer.from(content), charset)).map(({ place, text }) => [
      place,
      text,
    ]);
  const CSV = 'city,rate\n"Paris, centre",180\n上海,600\n';
  const TABLE = [['rows 1-3', 'city | rate\nParis, centre | 180\n上海 | 600']];
  const LEAVE = [['Leave > Sick', 'Call by nine.']];

  const READ = {
    Markdown: [
      'a.md',
      'Hello.\n# Leave\n## Sick\n```\n# code\n```\n\nPay\n===\nMonthly.',
      [
        ['start', 'Hello.'],
        ['Leave > Sick', '```\n# code\n```'],
        ['Pay', 'Monthly.'],
      ],
    ],
    'Markdown with a BOM and CRLF': ['A.MD', '\uFEFF# Leave\r\n## Sick\r\nCall by nine.\r\n', LEAVE],
    text: ['a.txt', '\nOne\nTwo\n', [['lines 2-3', 'One\nTwo']]],
    HTML: ['a.html', '<script>x()</script><h1>Leave</h1><h2>Sick</h2><p>Call <a href="/x">by</a>&nbsp;nine.</p>', LEAVE],
    'an HTML table in a declared charset': [
      'a.htm',
      Buffer.from(
        '<meta charset="windows-1252"><table><tr><td>café</td><td>2</td></tr><tr><td>tea</td><td>3</td></tr></table>',
        'latin1',
      ),
      [['start', 'café | 2\ntea | 3']],
    ],
    PDF: [
      'a.PDF',
      pdf(['First', 'Second']),
      [
        ['page 1', 'First'],
        ['page 2', 'Second'],
      ],
    ],
    'PDF with a Chinese font that is not embedded': ['a.pdf', pdf(['年假规定'], { isChinese: true }), [['page 1', '年假规定']]],
    Word: ['a.docx', docx([['Leave', 'Heading1'], ['Sick', 'Heading2'], ['Call by nine.']]), LEAVE],
    Excel: [
      'a.xlsx',
      xlsx({ Hotels: [[], ['city', 'rate'], [], ['上海', 600]], Notes: [['None']] }),
      [
        ['sheet Hotels, rows 2-4', 'city | rate\n上海 | 600'],
        ['sheet Notes, row 1', 'None'],
      ],
    ],
    CSV: ['a.csv', CSV, TABLE],
    'CSV with a BOM, CRLF and semicolons': ['A.CSV', '\uFEFFcity;rate\r\nParis, centre;180\r\n上海;600\r\n', TABLE],
    'CSV with a sep line': ['a.csv', 'sep=|\ncity|rate\nParis, centre|180\n上海|600', TABLE],
    'CSV in UTF-16 with tabs': ['a.csv', Buffer.from('\uFEFFcity\trate\nParis, centre\t180\n上海\t600', 'utf16le'), TABLE],
  };
  for (const [what, [name, content, sections]] of Object.entries(READ))
    it(`reads ${what}`, async () => assert.deepEqual(await read(name, content), sections));

  it('reads a named charset', async () =>
    assert.deepEqual(await read('a.txt', [0xc9, 0xcf, 0xba, 0xa3], 'gbk'), [['line 1', '上海']]));

  it('repeats the header of a long table', async () => {
    const [place, text] = (await read('a.csv', `city,rate\n${'Paris,180\n'.repeat(200)}`)).at(-1);
    assert.match(place, /^rows \d{3}-201$/);
    assert.match(text, /^city \| rate\nParis/);
  });

  const lockedOffice = () => Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')]);
  function understated() {
    const file = Buffer.from(docx([[' '.repeat(51 * 2 ** 20)]]));
    file.writeUInt32LE(1000, file.lastIndexOf('PK\x01\x02') + 24);
    return file;
  }
  function farCell() {
    const [parts, path] = [unzipSync(xlsx({ A: [['a'], ['b']] })), 'xl/worksheets/sheet1.xml'];
    return zipSync({
      ...parts,
      [path]: strToU8(strFromU8(parts[path]).replace('r="2"', 'r="1048576"').replace('A2', 'XFD1048576')),
    });
  }
  const REFUSED = {
    'a zip bomb that understates its size': ['a.docx', understated, 'invalid_file', /damaged/],
    'a sheet that would fill the memory': ['a.xlsx', farCell, 'file_too_large', /memory/],
    'a scanned PDF': ['a.pdf', () => pdf(['']), 'no_text', /scanned/],
    'an encrypted PDF': ['a.pdf', () => pdf(['Secret'], { isLocked: true }), 'encrypted_file', /password/],
    'an encrypted Office file': ['a.xlsx', lockedOffice, 'encrypted_file', /password/],
    'a damaged PDF': ['a.pdf', () => 'Hello', 'invalid_file', /damaged/],
    'a workbook named as a Word file': ['a.docx', () => xlsx({ A: [['a']] }), 'invalid_file', /format/],
    'a zip bomb': ['a.docx', () => docx([[' '.repeat(51 * 2 ** 20)]]), 'file_too_large', /unpacks/],
    'too much text': ['a.md', () => 'word '.repeat(1_100_000), 'file_too_large', /characters/],
    'too many bytes': ['a.txt', () => Buffer.alloc(26 * 2 ** 20), 'file_too_large', /25 MB/],
    'an old format': ['a.doc', () => 'x', 'unsupported_format', /\.docx/],
    'an unknown ending': ['a.constructor', () => 'x', 'unsupported_format', /\.pdf/],
    'a blank file': ['a.md', () => ' \n', 'no_text', /no text/],
    'bytes that are not UTF-8': ['a.txt', () => [0x41, 0x0a, 0xe9], 'invalid_file', /Line 2/],
    'an open quotation mark': ['a.csv', () => 'a,b\n"c,d\n', 'invalid_file', /Row 2/],
  };
  for (const [what, [name, make, code, message]] of Object.entries(REFUSED))
    it(`refuses ${what}`, () => assert.rejects(read(name, make()), { code, message }));
});

describeOnBoth('Knowledge', (storage) => {
  const lab = useLab({ storage });
  const switchOn = (admin) => lab.as(admin)('PUT', '/plugins/knowledge', { enabled: true });
  async function upload(name, body, query = {}, { caller, key } = lab.member) {
    const url = `${lab.server.url}/api/orgs/${caller.org}/knowledge/documents?${new URLSearchParams({ name, ...query })}`;
    const response = await fetch(url, { method: 'POST', body, headers: { authorization: `Bearer ${key}` } });
    return { status: response.status, ...(await response.json()) };
  }
  const search = async (query, who = lab.member, limit) =>
    (await lab.as(who)('POST', '/knowledge/search', { query, limit })).passages;
  const found = async (query, who) => (await search(query, who, 20)).map(({ document }) => document).sort();
  const listed = async (who) => (await lab.as(who)('GET', '/knowledge/documents')).items.map(({ name }) => name).sort();
  const HANDBOOK =
    '# Travel\nEmployees book flights through the portal.\n# Leave\nEmployees carry over five days.\n# 报销\n员工须在三十天内提交发票。\n# 年假\n员工每年有十五天带薪假期。';
  beforeEach(() => switchOn(lab.member));

  it('is off until an admin switches it on', async () =>
    assert.rejects(search('leave', await lab.server.addMember()), { code: 'plugin_off' }));

  it('finds passages in English and Chinese, with citations', async () => {
    const { id, status, passages } = await upload('handbook.md', HANDBOOK);
    assert.deepEqual([status, passages], [201, 4]);
    const member = await lab.colleague();
    assert.deepEqual(await search('How does an employee go about booking a flight?', member, 1), [
      { documentId: id, document: 'handbook.md', place: 'Travel', text: 'Employees book flights through the portal.' },
    ]);
    assert.deepEqual(
      (await search('员工什么时候提交发票？', member)).map(({ place }) => place),
      ['报销', '年假'],
    );
    assert.deepEqual(await search('submarine', member), []);
  });

  it('ranks by the words of a Chinese question, not by how it asks', async () => {
    await upload('a.md', '# 甲\n不知道怎么办，请问找谁？\n# 乙\n发票交给财务部。\n# 丙\n发票须盖章。');
    const places = async (query) => (await search(query)).map(({ place }) => place);
    assert.equal((await places('请问发票怎么办？')).at(-1), '甲');
    assert.deepEqual(await places('怎么办'), ['甲']);
  });

  it('prefers a word in a heading, and a Chinese word that shares a character', async () => {
    await upload('a.md', '# Meals\nParking rules.\n# Parking\nMeals rules.\n# 甲\n打印合同\n# 乙\n删除合同');
    assert.equal((await search('parking'))[0].place, 'Parking');
    assert.equal((await search('删掉合同'))[0].place, '乙');
  });

  it('searches other wordings together with the query', async () => {
    await upload('handbook.md', HANDBOOK);
    const places = async (query, alsoAs) =>
      (await lab.admin('POST', '/knowledge/search', { query, alsoAs })).passages.map(({ place }) => place);
    assert.deepEqual(await places('holidays', []), []);
    assert.deepEqual((await places('holidays', ['leave', '带薪假期'])).sort(), ['Leave', '年假']);
    assert.deepEqual(await places('portal', ['five', 'five']), ['Leave', 'Travel']);
    assert.deepEqual(await places('five', ['portal', 'portal']), ['Travel', 'Leave']);
    await assert.rejects(places('holidays', ['a', 'b', 'c', 'd']), { status: 400 });
  });

  it('gives the model what the member may read', async () => {
    await upload('handbook.md', HANDBOOK);
    await upload('board.txt', 'Flights by private jet.', { roles: 'admin' });
    lab.model.script(calls(['knowledge_search', { query: 'planes', alsoAs: ['flights'] }]), 'Done.');
    await (await lab.colleague()).client.send(crypto.randomUUID(), { text: 'Flights?' });
    const seen = JSON.stringify(lab.model.requests.at(-1));
    assert.match(seen, /through the portal/);
    assert.doesNotMatch(seen, /private jet/);
  });

  it('takes a query as words alone', async () => {
    await upload('handbook.md', HANDBOOK);
    assert.deepEqual(await found("!portal') & \\ :* \0 \ud800 --"), ['handbook.md']);
    assert.deepEqual(await found('& | !'), []);
    await assert.rejects(search(''), { status: 400 });
  });

  it('limits a document to a permission, roles or departments', async () => {
    const { id: sales } = await lab.admin('POST', '/departments', { name: 'Sales' });
    await lab.admin('PUT', '/roles/payroll', { permissions: ['knowledge.search', 'members.read'] });
    const [plain, seller, payroll] = [await lab.colleague(), await lab.colleague(), await lab.colleague('payroll')];
    await lab.admin('PATCH', `/members/${seller.caller.member}`, { department: sales });
    const limits = {
      'both.txt': { roles: 'payroll', departments: sales },
      'code.txt': { permission: 'members.read' },
      'open.txt': {},
      'role.txt': { roles: 'auditor, Payroll' },
      'sales.txt': { departments: sales },
    };
    for (const [name, query] of Object.entries(limits)) assert.equal((await upload(name, 'Bonus', query)).status, 201);
    for (const [who, names] of [
      [plain, ['open.txt']],
      [seller, ['open.txt', 'sales.txt']],
      [payroll, ['code.txt', 'open.txt', 'role.txt']],
      [lab.member, Object.keys(limits)],
    ])
      assert.deepEqual([await found('bonus', who), await listed(who)], [names, names]);
  });

  it('finds an open passage among many that are closed, and the best among many that match', async () => {
    const many = Array.from({ length: 1100 }, (_, at) => `# ${at}\nBonus ${at % 2 ? 'plan' : 'rules'} apply.`).join('\n');
    await upload('closed.md', many, { roles: 'admin' });
    await upload('open.txt', 'Bonus plan rules.');
    assert.deepEqual(await found('bonus', await lab.colleague()), ['open.txt']);
    assert.equal((await search('bonus plan rules'))[0].document, 'open.txt');
  });

  it('lets only those who manage it upload and delete', async () => {
    const [{ id }, member] = [await upload('a.txt', 'Bonus'), await lab.colleague()];
    assert.equal((await upload('b.txt', 'Bonus', {}, member)).status, 403);
    await assert.rejects(lab.as(member)('DELETE', `/knowledge/documents/${id}`), { status: 403 });
  });

  it('keeps organisations apart', async () => {
    const other = await lab.server.addMember();
    await switchOn(other);
    const { id } = await upload('ours.txt', 'Bonus');
    await upload('theirs.txt', 'Bonus', {}, other);
    assert.deepEqual([await found('bonus', other), await listed(other)], [['theirs.txt'], ['theirs.txt']]);
    await assert.rejects(lab.as(other)('DELETE', `/knowledge/documents/${id}`), { status: 404 });
    assert.deepEqual(await found('bonus'), ['ours.txt']);
  });

  it('refuses a bad upload, and stores nothing of it', async () => {
    const twins = await Promise.all([upload('a.txt', 'One'), upload('a.txt', 'Two')]);
    assert.deepEqual(twins.map(({ status }) => status).sort(), [201, 409]);
    assert.equal((await upload('', 'x')).code, 'invalid_name');
    assert.equal((await upload('b.pdf', pdf(['']))).code, 'no_text');
    for (const query of [{ roles: 'nobody' }, { roles: '' }, { departments: '' }, { departments: crypto.randomUUID() }])
      assert.equal((await upload('b.txt', 'x', query)).code, 'invalid_audience');
    assert.deepEqual(await listed(lab.member), ['a.txt']);
  });

  it('leaves nothing of a deleted document, and audits both steps', async () => {
    const { id, passages } = await upload('long.md', 'A sentence about bonuses. '.repeat(3000));
    assert.ok(passages > 50);
    await lab.admin('DELETE', `/knowledge/documents/${id}`);
    assert.deepEqual(await found('bonus'), []);
    for (const table of ['documents', 'passages', 'terms'])
      assert.deepEqual(await lab.sql(`select 1 from knowledge_${table} where org = $1`, [lab.member.caller.org]), []);
    const types = (await lab.events()).map(({ type }) => type).filter((type) => type.startsWith('knowledge.'));
    assert.deepEqual(types, ['knowledge.uploaded', 'knowledge.deleted']);
  });
});
