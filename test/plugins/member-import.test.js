import assert from 'node:assert/strict';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { readSheet } from '../../dist/plugins/member-import/sheet.js';
import { useLab } from '../support/lab.js';

const CLEAN =
  'email,name,role,department\nfirst@example.com,"Müller, Test",member,Sales > North\nsecond@example.com,测试,auditor,Sales\n';

describe('Importing members', () => {
  const lab = useLab();
  const send = async (body, query = '') => (await lab.fetch(`/member-imports${query}`, { method: 'POST', body })).json();
  const summary = ({ added, newDepartments, errors }) => ({
    added: added.map(({ row: _row, ...member }) => member),
    newDepartments,
    errors,
  });
  const count = async () => (await lab.admin('GET', '/members?limit=1000')).items.length;

  it('changes nothing in a dry run, then does what it said, and nothing the second time', async () => {
    const dry = await send(CLEAN, '?dryRun=true');
    assert.deepEqual(
      [dry.applied, dry.added.length, dry.newDepartments, await count(), (await lab.admin('GET', '/departments')).items],
      [false, 2, ['Sales > North'], 1, []],
    );
    assert.deepEqual(await send(CLEAN), { ...dry, applied: true });
    const [member] = (await lab.admin('GET', '/members?email=first@example.com')).items;
    assert.deepEqual([member.name, member.status, member.roles], ['Müller, Test', 'invited', ['member']]);
    assert.equal((await send(CLEAN)).unchanged, 2);
    assert.deepEqual((await send('Email,Role,Name\nFIRST@example.com,Auditor; Member,\n')).changed, [
      { row: 2, email: 'first@example.com', fields: ['roles'] },
    ]);
  });

  const SAVED = {
    'with a BOM and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'with old Mac line ends': CLEAN.replaceAll('\n', '\r'),
    'with semicolons and a sep line':
      'sep=;\nemail;name;role;department\nfirst@example.com;Müller, Test;member;Sales > North\nsecond@example.com;测试;auditor;Sales',
    'as Unicode text': Buffer.from(
      '\uFEFFemail\tname\trole\tdepartment\r\nfirst@example.com\t"Müller, Test"\tmember\tSales > North\r\nsecond@example.com\t测试\tauditor\tSales\r\n',
      'utf16le',
    ),
    'with a title, empty rows and columns, spaces and capitals':
      'Staff list,,,,\n\n,E-Mail Address , Full Name,ROLES,Department,\n,,,,,\n, First@Example.COM , "Müller, Test",Member,Sales / North,\n\n,Test <second@example.com>,测试,AUDITOR,Sales\u00a0,\n,,,,,\n',
    'with Chinese headings': CLEAN.replace(/.*/, '邮箱,姓名,角色,部门'),
  };
  for (const [how, file] of Object.entries(SAVED)) {
    it(`reads a file the same ${how}`, async () =>
      assert.deepEqual(summary(await send(file, '?dryRun=true')), summary(await send(CLEAN, '?dryRun=true'))));
  }

  it('imports nothing when a row has an error, and names each row', async () => {
    const file =
      'Staff\nemail,name,role,time zone\nok@example.com,A,member\n\nnot an address,B\nOK@example.com,C\nd@example.com,D,boss\ne@example.com,E,,Mars\n,F\ng@example.com,Surname, Given,member,UTC\n';
    const { status, errors } = await send(file);
    const CAUSES = {
      5: /not an email/,
      6: /also in row 3/,
      7: /no role "boss"/,
      8: /time zone/,
      9: /no email/,
      10: /more cells/,
    };
    assert.deepEqual([status, errors.map(({ row }) => String(row)), await count()], [422, Object.keys(CAUSES), 1]);
    for (const { row, message } of errors) assert.match(message, CAUSES[row]);
  });

  it('names the cause of a file that it cannot read, and reads another encoding when told', async () => {
    const latin = Buffer.from('email,name\na@example.com,Müller\n', 'latin1');
    const BAD = [
      [latin, /Line 2 is not utf-8.*charset=windows-1252/],
      ['PK\x03\x04', /Excel workbook/],
      ['a@example.com,A\n', /header/],
      ['', /header/],
      ['email,name\na@example.com,"A\nb@example.com,B\n', /Row 2 .*not closed/],
      ['email,mail\n', /Two columns/],
    ];
    for (const [file, cause] of BAD) assert.match((await send(file)).detail, cause);
    assert.equal((await send(latin, '?charset=windows-1252')).added[0].name, 'Müller');
  });

  it('counts rows as a spreadsheet does, which hides the sep line', async () =>
    assert.match((await send('sep=;\nemail;name\nnot an address;A\n')).detail, /Row 2:/));

  it('does not let a stray quotation mark swallow the rows after it', async () => {
    assert.match(
      (await send('email,name\na@example.com,"A\nb@example.com,B\nc@example.com,"C"\n')).detail,
      /Row 2: .*quotation mark/,
    );
  });

  it('cannot take the last admin away, and says so in a dry run', async () => {
    const { member } = await lab.member.client.me();
    assert.equal((await send(`email,role\n${member.email},member`, '?dryRun=true')).code, 'last_admin');
  });

  it('reads back any names, whatever the separator', async () => {
    const name = fc.string({ unit: fc.constantFrom('a', 'é', '字', ',', ';', '"', "'", '|', '='), minLength: 1 });
    const property = fc.asyncProperty(
      fc.array(name, { minLength: 1 }),
      fc.constantFrom(',', ';', '\t'),
      fc.boolean(),
      async (names, delimiter, quoted) => {
        const file = stringify([['Name', 'Email'], ...names.map((text) => [text, 'a@example.com'])], { delimiter, quoted });
        assert.deepEqual(
          (await readSheet(Buffer.from(file))).rows.map(({ cells }) => cells.name),
          names,
        );
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });
});
