import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Redactor } from '../../../dist/kernel/invoke/redact.js';
import { SECRETS } from '../../support/secrets.js';

const VALUES = ['correct horse "battery"', 'correct horse "battery" staple', '密码是一二三四五六'];
const redactor = new Redactor(VALUES);
const X = '[REDACTED]';

describe('Redaction', () => {
  for (const [name, secret] of Object.entries({ ...SECRETS, ...VALUES })) {
    it(`removes the secret "${name}" at any depth, also from JSON inside a string`, () => {
      const { value } = redactor.json({
        a: [{ b: `before ${secret} after` }],
        [secret]: 1,
        text: JSON.stringify({ line: `x\n${secret}` }),
      });
      assert.deepEqual(value, { a: [{ b: `before ${X} after` }], [X]: 1, text: JSON.stringify({ line: `x\n${X}` }) });
    });
  }

  it('removes the password from a connection string, and values under telling names', () => {
    const cases = [
      ['postgres://app:p@ss#1@db:5432/crm', `postgres://app:${X}@db:5432/crm`],
      ['redis://:hunter2@cache', `redis://:${X}@cache`],
      ['Server=db;User Id=sa;Password=hunter2;', `Server=db;User Id=sa;Password=${X};`],
      ['DB_PASSWORD=hunter2\nAWS_SECRET_ACCESS_KEY=abc/def', `DB_PASSWORD=${X}\nAWS_SECRET_ACCESS_KEY=${X}`],
      ['{"password": "two words"}', `{"password": "${X}"}`],
      ['db:\r\n  password: hunter2\r\n', `db:\r\n  password: ${X}\r\n`],
      ['aws_secret_access_key = abc/def', `aws_secret_access_key = ${X}`],
      ['password:   hunter2 # prod', `password:   ${X} # prod`],
      ['SLACK_TOKEN=9f8e7d6c5b4a3210 {"token":"9f8e7d6c5b4a3210"}', `SLACK_TOKEN=${X} {"token":"${X}"}`],
      ['Cookie: sid=abc; theme=dark', `Cookie: ${X}`],
      ['Authorization: Bearer abcdef123456', `Authorization: Bearer ${X}`],
      [
        {
          Password: 'a',
          db_password: 1234,
          apiKey: 'b',
          'x-api-key': 'c',
          clientSecret: 'd',
          token: '9f8e7d6c5b4a3210',
          credentials: { user: ['9f8e7d6c5b4a3210'] },
        },
        { Password: X, db_password: X, apiKey: X, 'x-api-key': X, clientSecret: X, token: X, credentials: { user: [X] } },
      ],
    ];
    for (const [given, expected] of cases) assert.deepEqual(redactor.json(given).value, expected);
  });

  it('leaves ordinary ids, hashes and page tokens alone', () => {
    const ordinary = {
      id: '3f2b8c1e-9d4a-4c6b-8e7f-0a1b2c3d4e5f',
      commit: 'e83c5163316f89bfbde7d9ab23ca2e25604af290',
      sha256: 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',
      nextPageToken: 'CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA',
      page_token: Buffer.from('{"offset":100,"sort":"name"}').toString('base64'),
      key: 'PROJ-1234',
      branch: 'task-1234567890-fix-the-login-page',
      region: 'ASIA-PACIFIC',
      url: 'http://localhost:8080?email=a@example.com',
      tokens: 1200,
      max_tokens: 5,
      secretName: 'db',
      token: 'page2',
      accountKey: 'ACME-001',
      credentials: ['MD'],
      workAuthorization: 'H-1B-2026-000123',
      slug: 'https://example.com/sk-ii-facial-treatment-essence',
      row: 'Acme,https://acme.example,2026-01-05T10:30:00Z,sales@acme.example',
      code: 'db.connect(password=password)\ninterface User {\n  password: string;\n}',
      listing: '{"nextPageToken":"CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA"}',
      hasPassword: true,
      password: '',
      text: 'Reset your password: ask the help desk. The file starts with -----BEGIN CERTIFICATE----- and goes on.',
    };
    assert.deepEqual(redactor.json(ordinary), { value: ordinary, text: JSON.stringify(ordinary), changed: false });
    assert.equal(
      redactor.prose('jdbc:x?user=a&password=hunter2 Server=db;Password=hunter2;'),
      `jdbc:x?user=a&password=${X} Server=db;Password=${X};`,
    );
    assert.equal(redactor.prose('connect(password=input())'), 'connect(password=input())');
  });

  it('gives the same text for a stream, however it is split, as for the whole', () => {
    const bits = [
      ...Object.values(SECRETS),
      ...VALUES,
      'https://u:pw@h',
      '://',
      ':',
      '@',
      ' ',
      '\n',
      '\\n',
      'a',
      'sk-',
      'ta',
      'eyJ',
      '.',
      '-',
      '-----BEGIN X-----',
      'correct ',
      '密',
      'AKIA',
      ';',
      'Password=',
    ];
    const property = fc.property(
      fc.array(fc.constantFrom(...bits), { maxLength: 12 }),
      fc.infiniteStream(fc.integer({ min: 1, max: 30 })),
      (parts, sizes) => {
        const [text, push] = [parts.join(''), redactor.stream()];
        let shown = '';
        for (let at = 0; at < text.length;) shown += push(text.slice(at, (at += sizes.next().value)), false);
        assert.equal(shown + push('', true), redactor.prose(text));
      },
    );
    fc.assert(property, { seed: 8, numRuns: 3000 });
  });

  it('holds back only a tail that could start a secret', () => {
    const shown = (text) => redactor.stream()(text, false);
    assert.deepEqual(['Hello', '你好', 'Use the task-list', 'The key is sk-abc', 'It is correct hor'].map(shown), [
      'Hello',
      '你好',
      'Use the task-list',
      'The key is ',
      'It is ',
    ]);
  });

  it('finds the rest of a secret whose start was already shown', () => {
    assert.equal(redactor.stream(`Use ${SECRETS.github.slice(0, 12)}`)(`${SECRETS.github.slice(12)} now`, true), `${X} now`);
    assert.equal(redactor.stream('It is s')('o.', true), 'o.');
  });

  it('takes a vault as large as one can be', () => {
    const values = Array.from({ length: 1000 }, (_, n) => `shared start ${n} ${'é'.repeat(1000)}`);
    assert.equal(new Redactor(values).prose(`a ${values[999]} shared start b`), `a ${X} shared start b`);
  });

  it('changes nothing the second time', () => {
    const piece = fc.constantFrom(
      ...Object.values(SECRETS),
      'password=',
      'password: ',
      '"password":"',
      '"',
      'x://u:',
      '@',
      ' ',
      '\n',
      'abc',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 8 }), (parts) => {
        const once = redactor.data(parts.join(' '));
        assert.equal(redactor.data(once), once);
      }),
      { seed: 8, numRuns: 1000 },
    );
  });
});
