import assert from 'node:assert/strict';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { docx, pdf, xlsx } from '../support/documents.js';
import { useLab } from '../support/lab.js';

const TEXT = 'BT /F 10 Tf 50 700 Td (Stamp) Tj ET';
const picture = (width, height) => `q ${width} 0 0 ${height} 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd EI Q`;
/** The text of a page that draws this beside the word "Stamp". */
const drawing = (commands) => `) Tj ET ${commands} ${TEXT} BT (`;

function edited(file, path, from, to, more = {}) {
  const parts = unzipSync(file);
  return zipSync({ ...parts, ...more, [path]: strToU8(strFromU8(parts[path]).replaceAll(from, to)) });
}

describe('What is read of a document', () => {
  const lab = useLab();
  const read = async (name, content) => (await lab.server.service('extract')).sections(name, Buffer.from(content));
  const places = async (...file) => (await read(...file)).map(({ place, isUnread }) => (isUnread ? `unread ${place}` : place));
  const texts = async (...file) => (await read(...file)).map(({ text }) => text);
  async function upload(name, body) {
    await lab.admin('PUT', '/plugins/knowledge', { enabled: true });
    return (await lab.fetch(`/knowledge/documents?name=${name}`, { method: 'POST', body })).json();
  }

  it('names the pages of a PDF that hold no text, where they stand', async () =>
    assert.deepEqual(await places('a.pdf', pdf(['', 'Two', '', '', 'Five'])), [
      'unread page 1',
      'page 2',
      'unread pages 3-4',
      'page 5',
    ]));

  it('tells a scan with a stamp from a short page with logos', async () =>
    assert.deepEqual(await places('a.pdf', pdf([drawing(picture(612, 792)), drawing(`${picture(90, 90)} ${picture(90, 90)}`)])), [
      'page 1',
      'unread page 1',
      'page 2',
    ]));

  it('warns whoever uploads a partly scanned PDF, and keeps the warning out of the search', async () => {
    const { passages, warnings } = await upload('part.pdf', pdf(['One', '', '']));
    assert.deepEqual([passages, warnings.length], [1, 1]);
    assert.match(warnings[0], /pages 2-3: scanned/);
    assert.equal((await upload('whole.pdf', pdf(['One']))).warnings, undefined);
  });

  it('says that a Word file of pictures alone is scanned', async () => {
    const image = `<w:pict><v:shape xmlns:v="urn:schemas-microsoft-com:vml"><v:imagedata xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" r:id="r0"/></v:shape></w:pict>`;
    const file = docx([['scan']]);
    const relations = { 'word/_rels/document.xml.rels': unzipSync(file)['_rels/.rels'] };
    await assert.rejects(read('a.docx', edited(file, 'word/document.xml', '<w:t>scan</w:t>', image, relations)), /scanned/);
  });

  it('joins the lines of a Chinese paragraph in a PDF, but not a heading to them', async () => {
    const lines = ['报销', `${'员工'.repeat(10)}发`, '票'];
    const shown = lines.map((line) => Buffer.from(line, 'utf16le').swap16().toString('hex')).join('> Tj 0 -14 Td <');
    const blank = '口'.repeat(Math.ceil(shown.length / 4));
    const hex = Buffer.from(blank, 'utf16le').swap16().toString('hex');
    const file = pdf([blank], { isChinese: true }).replace(`<${hex}>`, `<${shown}>`.padEnd(hex.length + 2));
    assert.deepEqual(await texts('a.pdf', file), [`${lines[0]}\n${lines[1]}${lines[2]}`]);
  });

  it('leaves out hidden sheets, and says so', async () => {
    const file = xlsx({ Pay: [['secret']], Open: [['public']] });
    assert.deepEqual(await places('a.xlsx', edited(file, 'xl/workbook.xml', 'name="Pay"', 'name="Pay" state="hidden"')), [
      'sheet Open, row 1',
      'unread hidden sheets',
    ]);
  });

  it('reads times and lengths of time in a workbook without a date', async () => {
    const styles = {
      'xl/styles.xml': strToU8('<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>'),
    };
    const times = edited(xlsx({ A: [[0.604166666666, 1.25, 46418]] }), 'xl/worksheets/sheet1.xml', '<c ', '<c s="1" ', styles);
    const relation = `<Relationship Id="s" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles" Target="styles.xml"/>`;
    const file = edited(times, 'xl/_rels/workbook.xml.rels', '</Relationships>', `${relation}</Relationships>`);
    assert.deepEqual(await texts('a.xlsx', file), ['14:30:00 | 30:00:00 | 2027-01-31']);
  });

  for (const title of ['Rates', 'Rates;;;Draft 3', 'Exported;2027-01-31\n;;;'])
    it(`repeats the header, not the title ${JSON.stringify(title)}`, async () =>
      assert.match(
        (await texts('a.csv', `${title}\ncity;rate;tax;note\n${'Paris;1,5;2;none\n'.repeat(99)}`)).at(-1),
        /^city \| rate \| tax \| note\nParis \| 1,5/,
      ));

  it('reads a quoted cell after a space', async () => assert.deepEqual(await texts('a.csv', 'a, "b, c"'), ['a | b, c']));

  it('reads UTF-8 that holds a replacement character', async () =>
    assert.deepEqual(await texts('a.txt', 'a\ufffd'), ['a\ufffd']));

  it('says that a workbook is not a CSV file', () => assert.rejects(read('a.csv', xlsx({ A: [['a']] })), /Excel workbook/));

  it('refuses a form in place of the file', async () => {
    const form = new FormData();
    form.set('file', new Blob(['Hello']), 'a.txt');
    assert.match((await upload('a.txt', form)).detail, /--data-binary/);
  });
});
