import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';

describeOnBoth('The HTTP API', (storage) => {
  const lab = useLab({ storage });
  const send = async (method, path, body, key = lab.member.key, headers) => {
    const response = await fetch(lab.server.url + path, {
      method,
      body,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      duplex: 'half',
    });
    const text = await response.text();
    return {
      status: response.status,
      type: response.headers.get('content-type'),
      problem: response.ok ? undefined : JSON.parse(text),
    };
  };
  const operations = async () => {
    const { paths } = await (await fetch(`${lab.server.url}/api/openapi.json`)).json();
    return Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
    );
  };

  it('refuses bad input with a problem that names the cause, loses nothing, and goes on', async () => {
    lab.model.otherwise = 'Ok.';
    await lab.session.say('First.');
    const big = JSON.stringify({ text: 'x'.repeat(2 * 1024 * 1024) });
    const BAD = [
      ['{"text": ', 400, 'invalid_json', /not valid JSON/],
      [Buffer.from('\uFEFF{"text":"hi"}', 'utf16le'), 400, 'invalid_json', /UTF-8/],
      [`{"text":"hi","model":${'['.repeat(500_000)}${']'.repeat(500_000)}}`, 400, 'body_too_deep', /64 levels/],
      ['{"text": 5}', 400, 'invalid_body', /\/text must be string/],
      ['{"text": " "}', 400, 'invalid_body', /cannot be blank/],
      ['', 400, 'invalid_body', /\/text is required/],
      ['null', 400, 'invalid_body', /must be object/],
      ['{"text":"hi","caller":{}}', 400, 'invalid_body', /\/caller is not a known field/],
      ['{"text":"hi","permissionMode":"yolo"}', 400, 'invalid_body', /\/permissionMode must be "default" or/],
      ['{"text":"hi","model":"nobody/\\u0000"}', 400, 'unknown_model', /provider\/model/],
      [big, 413, 'body_too_large', /2 MB/],
      [new Blob([big]).stream(), 413, 'body_too_large', /2 MB/],
    ];
    for (const [body, status, code, cause] of BAD) {
      const { type, problem } = await send('POST', `/api/sessions/${lab.session.id}/messages`, body);
      assert.deepEqual([type, problem.status, problem.code], ['application/problem+json', status, code]);
      assert.match(problem.detail, cause);
    }
    assert.equal(
      (await send('POST', `/api/sessions/${lab.session.id.toUpperCase()}/messages`, '\uFEFF{\r\n"text": "Second."\r\n}')).status,
      200,
    );
    assert.equal((await lab.session.messages()).length, 4);
    await lab.session.assertSound();
  });

  it('answers no path or query with a server error', async () => {
    lab.model.script('Ok.');
    await lab.session.say();
    for (const { method, path } of await operations()) {
      for (const junk of ['%00', '%E0%A4%A', '..%2f..%2fpackage.json', 'x'.repeat(3000), randomUUID()]) {
        const filled = path.replace('{org}', lab.member.caller.org).replaceAll(/\{\w+\}/g, junk);
        const listed = `${path.replace('{org}', lab.member.caller.org).replace('{id}', lab.session.id)}?cursor=${junk}`;
        for (const target of [filled, listed, `${listed}&limit=${junk}`]) {
          const { status } = await send(method, target, method === 'GET' ? undefined : '{}');
          assert.ok(status < 500, `${method} ${target.slice(0, 100)} gave ${status}`);
        }
      }
    }
  });

  it('checks the caller before the body, on every route', async () => {
    lab.model.script('Ok.');
    await lab.session.say();
    const { org, member } = lab.member.caller;
    const [colleague, stranger] = [await lab.server.addMember({ org }), await lab.server.addMember()];
    const all = await operations();
    assert.deepEqual(
      all
        .filter(({ security }) => security.length === 0)
        .map(({ path }) => path)
        .sort(),
      ['/', '/api/openapi.json', '/api/sign-in', '/assets/{file}', '/health'],
    );

    for (const { method, path, 'x-access': access } of all.filter(({ security }) => security.length > 0)) {
      const filled = path
        .replace('{org}', org)
        .replace('sessions/{id}', `sessions/${lab.session.id}`)
        .replace('members/{id}', `members/${member}`)
        .replaceAll(/\{\w+\}/g, 'lab');
      const statusFor = async (key) => (await send(method, `${filled}?limit=0`, method === 'GET' ? undefined : '{', key)).status;
      assert.deepEqual([await statusFor(''), await statusFor('ffai_key_wrong')], [401, 401], path);
      if (/\{org\}|sessions\/\{id\}/.test(path)) assert.equal(await statusFor(stranger.key), 404, path);
      if (path.includes('sessions/{id}')) assert.equal(await statusFor(colleague.key), 404, path);
      if (!access.includes('member') || path.includes('members/{id}')) assert.equal(await statusFor(colleague.key), 403, path);
    }
    assert.deepEqual(
      [
        (await send('GET', '/api/orgs/x/nothing', undefined, '')).status,
        (await send('GET', '/nothing')).status,
        (await send('DELETE', '/health')).status,
      ],
      [401, 404, 405],
    );
  });

  it('gives replies that match its OpenAPI document', async () => {
    lab.model.script({ text: 'Ok.', calls: [{ name: 'lab_write' }] });
    await lab.session.say();
    const document = await (await fetch(`${lab.server.url}/api/openapi.json`)).json();
    const ajv = new Ajv2020({ strict: false, validateFormats: false });
    const reads = (await operations()).filter(
      ({ method, path, responses }) => method === 'GET' && path !== '/api/orgs' && responses[200]?.content['application/json'],
    );
    assert.ok(reads.length > 10);
    for (const { path, responses } of reads) {
      const reply = await lab.member.client.request(
        'GET',
        path.replace('{org}', lab.member.caller.org).replace('{id}', lab.session.id),
      );
      assert.ok(
        ajv.validate({ ...responses[200].content['application/json'].schema, components: document.components }, reply),
        `${path}: ${ajv.errorsText()}`,
      );
    }
  });

  it('pages through every list with nothing missing or doubled', async () => {
    lab.model.otherwise = { calls: [{ name: 'lab_write' }] };
    for (const session of [lab.session, lab.session, lab.newSession(), lab.newSession()]) await session.say();
    for (const name of ['a', 'b', 'c'])
      await Promise.all([
        lab.admin('PUT', `/secrets/${name}`, { value: 'a long value' }),
        lab.server.addMember({ org: lab.member.caller.org }),
      ]);
    const lists = (await operations()).filter(
      ({ path, parameters }) => path !== '/api/orgs' && parameters.some(({ name }) => name === 'cursor'),
    );
    for (const path of lists.map((list) => list.path.replace('{org}', lab.member.caller.org).replace('{id}', lab.session.id))) {
      const paged = [];
      for (let cursor = ''; cursor !== null;) {
        const page = await lab.member.client.request('GET', `${path}?limit=2&cursor=${cursor}`);
        paged.push(...page.items);
        cursor = page.nextCursor;
      }
      assert.ok(paged.length > 2, path);
      assert.deepEqual(paged, await lab.member.client.all(path), path);
    }
  });
});
