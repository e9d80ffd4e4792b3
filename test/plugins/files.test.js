import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { splitPages } from 'ffai-agent/sdk';
import { zipSync } from 'fflate';
import sharp from 'sharp';
import { docx, pdf, xlsx } from '../support/documents.js';
import { calls, useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { refused } from '../support/turns.js';

const MB = 1024 * 1024;
const SECRET = 'the-harbour-gate-opens-at-nine';
const ALL = { vision: true, pdf: true, audio: true };
const TABLES = ['files', 'file_pieces', 'file_pages', 'file_links'];

const picture = (width = 40, height = 20) => sharp({ create: { width, height, channels: 3, background: 'teal' } });
const padded = (hex, more = '') => Buffer.concat([Buffer.from(hex, 'hex'), Buffer.alloc(600), Buffer.from(more, 'utf16le')]);
const pagesOf = (count, text) => pdf(Array(count).fill(text));

function wav(size, format = 1) {
  const file = randomBytes(size);
  file.write('RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x44\xac\0\0\x10\xb1\x02\0\x04\0\x10\0data', 'latin1');
  file.writeUInt16LE(format, 20);
  return file;
}

function useFiles(storage) {
  const lab = useLab({ storage, plugins: [join(import.meta.dirname, '../fixtures/delegate')] });
  const handler = async (point, name) =>
    (await lab.server.service('contributions'))
      .list(point)
      .find((entry) => entry.plugin.id === 'files' && entry.name === name)
      .load();
  const upload = (...file) => lab.member.client.upload(...file);
  const download = (id, { key } = lab.member) =>
    fetch(`${lab.server.url}/api/files/${id}`, { headers: { authorization: `Bearer ${key}` } });

  /** Sends files to a model that takes them all, and returns the message as it is stored. */
  async function send(files, session = lab.session) {
    await lab.admin('PUT', '/profiles/scripted', { models: { m: { can: ALL, window: 1_000_000 } } });
    lab.model.script('Seen.');
    const { subtype } = await lab.member.client.send(session.id, { files: files.map(({ id }) => id), model: 'scripted/m' });
    assert.equal(subtype, 'end_turn');
    return (await session.messages()).findLast(({ content }) => content[0].type === 'file');
  }

  const textOf = async (...file) => (await send([await upload(...file)], lab.newSession())).content[0].text;
  const present = async (messages, route) =>
    (await handler('presenters', 'native'))(messages, { can: ALL, window: 200_000, ...route }, lab.member.caller);
  async function read(input, session = lab.session) {
    lab.model.script(calls(['tools_call', { name: 'files_read', input }]), 'Read.');
    return (await session.say()).outputs[0];
  }
  const rowsLeft = async () => {
    const counts = TABLES.map((table) => `(select count(*) from ${table} where org = $1)`).join(' + ');
    return (await lab.sql(`select (${counts})::integer as count`, [lab.member.caller.org]))[0].count;
  };
  return { lab, handler, upload, download, send, textOf, present, read, rowsLeft };
}

describeOnBoth('Attached files', (storage) => {
  const { lab, handler, upload, download, send, read, rowsLeft } = useFiles(storage);
  const remove = (id, { client } = lab.member) => client.request('DELETE', `/api/files/${id}`);
  const erase = ({ id }) => lab.member.client.request('DELETE', `/api/sessions/${id}`);

  it('can be 25 MB, which come back the same and read to the end, and not a byte more', async () => {
    const bytes = Buffer.from(randomBytes(MB * 12.5).toString('hex'));
    const file = await upload('big.log', bytes);
    assert.deepEqual(file, { id: file.id, name: 'big.log', type: 'text/plain', size: 25 * MB, warnings: [] });
    assert.ok(bytes.equals(Buffer.from(await (await download(file.id)).arrayBuffer())));
    const page = Number(/page 1 of (\d+)/.exec((await send([file])).content[0].text)[1]);
    assert.equal((await read({ file: file.id, page })).text.slice(-100), bytes.toString('utf8', 25 * MB - 100));
    await refused(upload('bigger.log', Buffer.concat([bytes, Buffer.from('a')])), 413, 'body_too_large');
  });

  it('are paged with nothing lost, for their own session and its children alone', async () => {
    const text = Array.from({ length: 3000 }, (_, line) => `    "${line}" \\ {NULL}, 你好 😀`).join('\n');
    const file = await upload('code', text);
    const [first, note] = (await send([file])).content[0].text.split('\n\n');
    assert.match(note, new RegExp(`page 1 of 3.*files_read.*${file.id}`));
    assert.equal(first + (await read({ file: file.id, page: 2 })).text + (await read({ file: file.id, page: 3 })).text, text);
    assert.match(JSON.stringify(await read({ file: file.id, page: 4 })), /last page is 3/);
    assert.match(JSON.stringify(await read({ file: file.id }, lab.newSession())), /no such file/);

    lab.model.script(calls(['delegate_run', { prompt: 'Read.' }]), calls(['files_read', { file: file.id, page: 3 }]), 'A.', 'B.');
    await lab.session.say();
    assert.match(JSON.stringify(lab.model.requests[2].messages.at(-1)), /2999/);
  });

  it("are the uploader's alone", async () => {
    const { id } = await upload('mine.txt', 'Mine.');
    for (const other of [await lab.colleague('admin'), await lab.server.addMember()]) {
      assert.equal((await download(id, other)).status, 404);
      await refused(remove(id, other), 404);
      await refused(other.client.send(randomUUID(), { files: [id] }), 404);
    }
    assert.equal((await download('nonsense')).status, 404);
    assert.equal(await (await download(id)).text(), 'Mine.');
  });

  it('go with the last session that has them', async () => {
    const [file, other] = [await upload('a.txt', 'Twice.'), lab.newSession()];
    await send([file]);
    await send([file], other);
    await refused(remove(file.id), 409, 'file_attached');
    await erase(lab.session);
    assert.equal((await read({ file: file.id }, other)).text, 'Twice.');
    await erase(other);
    assert.equal(await rowsLeft(), 0);
  });

  it('go with their member, and with their organisation', async () => {
    const { org, member } = lab.member.caller;
    const fill = async () => [await send([await upload('a.txt', 'A.')], lab.newSession()), await upload('b.txt', 'B.')];
    await fill();
    await lab.admin('POST', '/erasures', { member });
    assert.equal(await rowsLeft(), 0);
    await fill();
    await lab.server.operator.request('PATCH', `/api/orgs/${org}`, { suspended: true });
    await lab.server.operator.request('DELETE', `/api/orgs/${org}`);
    assert.equal(await rowsLeft(), 0);
  });

  it('expire after a day unless they are attached', async () => {
    const [kept, old] = [await upload('kept.txt', 'A.'), await upload('old.txt', 'B.')];
    await send([kept]);
    await lab.sql("update files set created_at = now() - interval '25 hours' where org = $1", [lab.member.caller.org]);
    const fresh = await upload('fresh.txt', 'C.');
    await (
      await handler('jobs', 'expire')
    )();
    assert.deepEqual(await Promise.all([kept, old, fresh].map(async ({ id }) => (await download(id)).status)), [200, 404, 200]);
  });

  it('stay unattached when no model can read them, and the member is told', async () => {
    const { id } = await upload('photo.png', await picture().png().toBuffer());
    await assert.rejects(lab.session.say('Look.', { files: [id] }), { status: 422, message: /cannot read images.*photo.png/ });
    await remove(id);
    assert.equal(await rowsLeft(), 0);
  });

  it("stop at the member's limit on storage", async () => {
    const { id } = await upload('a.txt', 'A.');
    await lab.sql('update files set size = $2 where id = $1', [id, 1024 * MB - 2]);
    await refused(upload('b.txt', 'BB.'), 409, 'files_full');
    assert.equal((await upload('b.txt', 'B.')).size, 2);
  });
});

describe('Large tool output', () => {
  const lab = useLab();

  it('is not read from outside its limited folder, or from a shared session', async () => {
    const { id: folder } = await lab.admin('POST', '/folders', { name: 'Legal', allow: { profiles: ['scripted'] } });
    lab.tools.read = () => 'Private. '.repeat(6000);
    const run = async (call, options, session = lab.newSession()) => {
      lab.model.script(calls(call), 'Done.');
      return (await session.say('Go.', options)).outputs[0];
    };
    const [limited, personal] = [await run('read', { folder }), await run('read')];
    assert.equal((await run(['blobs_read', { blob: limited.blob }], { folder })).pages, 2);
    assert.equal((await run(['blobs_read', { blob: limited.blob }])).code, 'not_found');
    assert.equal((await run(['blobs_read', { blob: personal.blob }])).pages, 2);
    lab.model.script(calls(['blobs_read', { blob: personal.blob }]), 'Done.');
    const shared = { caller: lab.member.caller, sessionId: randomUUID(), channel: 'web', text: 'Go.', shared: true };
    await (
      await lab.services.turns.start(shared)
    ).done;
    assert.match(lab.model.requests.at(-1).messages.at(-1).content[0].content, /not_found/);
  });
});

describe('What a model gets of a file', () => {
  const { lab, upload, download, send, textOf, present, read } = useFiles();
  const forms = (messages) =>
    messages.flatMap(({ content }) => content.map(({ type, data }) => (data ? 'native' : type === 'file' ? 'text' : 'left out')));

  it('is the same however text and tables were saved', async () => {
    const rows = 'Name,Town\nZoë,Köln\nLi,北京\n';
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
    const saved = [rows, `\ufeff${rows}`, rows.replaceAll('\n', '\r\n'), utf16(rows), utf16(rows).swap16()];
    for (const bytes of saved) assert.equal(await textOf('a.txt', bytes), rows);
    const table = [...saved, rows.replaceAll(',', ';'), utf16(rows.replaceAll(',', '\t')), rows.replace('\n', '\n,\n\n')];
    for (const bytes of [...table, `Staff, by town\n\n${rows.replaceAll(',', ';')}`])
      assert.match(await textOf('A.CSV', bytes), /\nName \| Town\nZoë \| Köln\nLi \| 北京$/);
    const western = Buffer.from('Zoë', 'latin1');
    await assert.rejects(upload('a.txt', western), /charset=windows-1252/);
    assert.equal(await textOf('a.txt', western, { charset: 'windows-1252' }), 'Zoë');
    assert.match((await upload('a.csv', 'a,b\n"open,1\n')).warnings[0], /not closed.*plain text/);
  });

  it('goes by the bytes, not the name', async () => {
    assert.match(await textOf('a.bin', docx([['Leave', 'Heading1'], ['Twenty days.']])), /Leave\]\nTwenty days/);
    assert.match(
      await textOf('a.csv', xlsx({ Q1: [['Sales'], [], ['Town', 'Sum'], ['Oslo', 4]] })),
      /Q1[^]*Town \| Sum\nOslo \| 4/,
    );
    assert.equal(await textOf('a.txt', pdf(['One'])), '[page 1]\nOne');
    for (const text of ['BMW sales rose.', 'MZ is Mozambique.', 'GIF or PNG?', 'ID3 tags'])
      assert.equal(await textOf('a.png', text), text);
  });

  it('is refused at upload, with what to do, when no model could read it', async () => {
    const photo = await sharp(randomBytes(30_000), { raw: { width: 100, height: 100, channels: 3 } })
      .jpeg()
      .toBuffer();
    for (const [bytes, advice] of [
      [await picture().tiff().toBuffer(), /JPEG or PNG/],
      [padded('000000186674797068656963'), /heic.*JPEG or PNG/],
      [padded('000000186674797069736f6d'), /still pictures/],
      [padded('00000018667479704d344120'), /MP3 or WAV/],
      [zipSync({ 'a.docx': docx([['A.']]) }, { level: 0 }), /Unpack/],
      [gzipSync('A.'), /Unpack/],
      [padded('d0cf11e0a1b11ae1'), /Save the file as .docx/],
      [padded('d0cf11e0a1b11ae1', 'EncryptedPackage'), /without the password/],
      [pdf(['One'], { isLocked: true }), /without the password/],
      [pagesOf(101, ''), /100 pages. Split it/],
      [wav(20 * MB + 1), /Split the recording/],
      [wav(1000, 2), /PCM WAV/],
      [photo.subarray(0, photo.length / 2), /damaged/],
      [padded('0102'), /Attach an image/],
      ['', /empty/],
    ])
      await assert.rejects(upload('file', bytes), advice);
    await refused(upload(' ', 'A.'), 400, 'invalid_name');
  });

  it('is never fetched from a URL, and a message needs text or a few files', async () => {
    const post = (body) => lab.member.client.send(lab.session.id, body);
    await refused(post({ text: 'Look.', files: [`${lab.server.url}/cat.png`] }), 400, 'remote_file');
    await refused(post({ files: Array.from({ length: 11 }, () => randomUUID()) }), 400, 'too_many_files');
    await assert.rejects(post({ files: [] }), /\/text is required/);
    await assert.rejects(post({ text: ' ', files: [] }), /cannot be blank/);
    await assert.rejects(post({ files: 'a' }), /must be array/);
  });

  it('is downloaded so that it cannot run', async () => {
    const headers = async (...file) => Object.fromEntries((await download((await upload(...file)).id)).headers);
    for (const text of ['<svg xmlns="http://www.w3.org/2000/svg"/>', '<!doctype html><p>Hi']) {
      const got = await headers('"图".png', text);
      assert.deepEqual(
        [got['content-type'], got['content-disposition'], got['x-content-type-options']],
        ['application/octet-stream', "attachment; filename*=UTF-8''%22%E5%9B%BE%22.png", 'nosniff'],
      );
    }
    const image = await headers('a.html', await picture().webp().toBuffer());
    assert.match(
      `${image['content-type']} ${image['content-disposition']} ${image['content-security-policy']}`,
      /^image\/webp inline.* sandbox/,
    );
  });

  it('is a photo upright and small, in a message that keeps its identity', async () => {
    const photo = await picture(9000, 3000).withMetadata({ orientation: 6 }).jpeg().toBuffer();
    const messages = [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }, await send([await upload('a.jpg', photo)])];
    const [first, second] = [await present(messages), await present(messages)];
    const { width, height, exif } = await sharp(Buffer.from(first[1].content[0].data, 'base64')).metadata();
    assert.deepEqual([width, height, exif, messages[1].content[0].data], [667, 2000, undefined, undefined]);
    assert.ok(first[0] === messages[0] && first[1] === second[1]);
    assert.equal((await present(messages, { can: {} }))[1], messages[1]);
  });

  it('is a PDF as it is while that fits, and otherwise its text', async () => {
    const [short, scan] = [await upload('short.pdf', pdf(['One', ''])), await upload('scan.pdf', pdf(['']))];
    assert.match(short.warnings[0], /Could not read page 2/);
    const message = await send([
      short,
      scan,
      await upload('long.pdf', pagesOf(60, 'Words')),
      await upload('tome.pdf', pagesOf(101, 'Words')),
    ]);
    assert.deepEqual([message.content[1].native, message.content[1].text], ['pdf', undefined]);
    assert.deepEqual(forms(await present([message])), ['native', 'native', 'text', 'text']);
    assert.deepEqual(forms(await present([message], { window: 1_000_000 })), ['native', 'native', 'native', 'text']);
    assert.deepEqual(forms(await present([message], { window: 4000 })), ['text', 'native', 'text', 'text']);
  });

  it('is the newest files that fit one request, and word of the older', async () => {
    const bytes = wav(11 * MB);
    const [older, newer] = [await upload('older.wav', bytes), await upload('newer.wav', bytes)];
    await refused(send([older, newer]), 413, 'file_too_large');
    const presented = await present([await send([older]), await send([newer])]);
    assert.match(presented[0].content[0].text, /older.wav.*left out/);
    assert.ok(presented[1].content[0].data === bytes.toString('base64'));
  });

  it('is the redacted text of a PDF that holds a secret, also one that is stored later', async () => {
    const file = await upload('keys.pdf', pdf([`Use ${SECRET} today`]));
    const earlier = await send([file]);
    assert.deepEqual(forms(await present([earlier])), ['native']);
    await lab.admin('PUT', '/secrets/gate', { value: SECRET });
    const presented = await present([earlier, await send([file])]);
    assert.deepEqual(forms(presented), ['text', 'text']);
    assert.match(presented[1].content[0].text, /Use \[REDACTED\] today/);
  });

  it('holds no part of a secret that runs over the edge of a page, or of a part of one', async () => {
    const room = splitPages('.'.repeat(100_000))[0].length;
    for (const secret of [SECRET, `ghp_${'a1B2'.repeat(9)}`]) {
      const file = await upload('a.log', `${'.'.repeat(room - 12)}${secret} end`);
      await lab.admin('PUT', '/secrets/gate', { value: SECRET });
      assert.match((await send([file])).content[0].text, /^\.+\[REDACTED\]\n/);
      assert.equal((await read({ file: file.id, page: 2 })).text, '[REDACTED] end');
      for (const offset of [room - 14, room - 8, room - 4])
        assert.match((await read({ file: file.id, offset, length: 4 })).text, /^\.*(\[REDACTED\])+$/);
    }
  });
});
