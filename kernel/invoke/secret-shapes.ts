// What secrets look like. Every repeat is bounded, so that matching takes time in proportion to the text.

/** Credentials that their issuers mark with a prefix: the prefixes, the characters that follow, and how many at least. */
const TOKENS: readonly (readonly [prefixes: readonly string[], characters: string, least: number])[] = [
  [['sk-'], '\\w-', 20],
  [['sk_live_', 'sk_test_', 'rk_live_', 'whsec_', 'gsk_', 'hf_', 'npm_', 'xai-'], 'A-Za-z0-9', 20],
  [['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], '\\w', 20],
  [['glpat-', 'xoxb-', 'xoxp-', 'xoxa-', 'xapp-', 'GOCSPX-', 'ya29.', 'ffai_key_'], '\\w-', 20],
  [['AKIA', 'ASIA'], 'A-Z0-9', 16],
  [['AIza'], '\\w-', 30],
  [['LTAI'], 'A-Za-z0-9', 12],
  [['AccountKey=', 'SharedAccessKey='], 'A-Za-z0-9+/=', 20],
];

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const anyOf = (texts: readonly string[]): string => `(?:${texts.map(escapeRegExp).join('|')})`;
const beginnings = (texts: readonly string[]): string =>
  anyOf([...new Set(texts.flatMap((text) => [...text].map((_, end) => text.slice(0, end + 1))))]);

/** Not in the middle of a word, where `\n` as JSON writes it does not count as a word. */
const START = '(?<![\\w-](?<!\\\\[nrt]))';
const PREFIXES = [...TOKENS.flatMap(([prefixes]) => prefixes), 'eyJ'];
const PEM_HEAD = '-----BEGIN [A-Z0-9 ]{1,64}-----';
const PEM_BODY = '(?:(?!-----)[\\w+/=\\s:,\\\\-]){0,20000}';
const URL_USER = '://[^\\s:/@"\'<>]{0,256}';
const URL_PASSWORD = '[^\\s/"<>]';

/** Matches a whole secret. Group 1, where it matches, is the part before a password in a URL, which stays. */
export const SHAPES: string = [
  `${START}(?:${TOKENS.map(([prefixes, characters, least]) => `${anyOf(prefixes)}[${characters}]{${least},512}`).join('|')})`,
  `${START}eyJ[\\w-]{8,8192}\\.[\\w-]{2,16384}\\.[\\w-]{0,2048}`,
  `${PEM_HEAD}(?:${PEM_BODY}-----END [A-Z0-9 ]{1,64}-----|(?:(?:\\s|\\\\[rn]){1,8}[A-Za-z0-9+/=]{16,4096}){1,512})`,
  `(${URL_USER}:)(?!\\d{1,5}[?#,;)])${URL_PASSWORD}{1,256}(?=@)`,
].join('|');

/** Matches an end of text that could be a secret's beginning, or a secret that could still grow. */
export const UNFINISHED = `(?:${[
  `${START}(?:${beginnings(PREFIXES)}|${TOKENS.map(([prefixes, characters]) => `${anyOf(prefixes)}[${characters}]{0,512}`).join('|')}|eyJ[\\w.-]{0,26700})`,
  `${beginnings(['-----BEGIN '])}|-----BEGIN [A-Z0-9 ]{0,64}-{0,4}|${PEM_HEAD}${PEM_BODY}(?:${beginnings(['-----END '])}|-----END [A-Z0-9 ]{0,64}-{0,4})?`,
  `:/?|${URL_USER}(?::${URL_PASSWORD}{0,256})?`,
].join('|')})$`;

const NAMES =
  'pass(?:word|wd|phrase)|pwd|secret|credentials?|(?:api|access|secret|private|signing|encryption|account|license)[_ -]?key|(?:access|refresh|auth|api|id|session|bearer|bot|private|github|security)[_-]?token';

/** A field whose value is a secret whatever it looks like. `pageToken` and `secretName` are not. */
export const SECRET_FIELD = new RegExp(`(?:(?:${NAMES})s?|authorization|^(?:token|(?:set-)?cookie))$`, 'i');

/** Such a field spelled out in a tool's text: in JSON, as `NAME=value`, as a line of YAML, or as a header. The groups stay. */
export const ASSIGNMENT = new RegExp(
  [
    `((?:${NAMES})["']? ?[:=] ?")(?!\\[REDACTED)[^"\\n]{1,512}(?=")`,
    `((?:${NAMES})["']? ?[:=] ?')(?!\\[REDACTED)[^'\\n]{1,512}(?=')`,
    `((?:${NAMES})=)[^\\s"'&;$<{[=][^\\s"'&;]{0,512}`,
    `((?:${NAMES}): )[^\\s"'$<{[]\\S{0,512}(?=\\r?$)`,
    `(authorization["']?: ?["']?(?:bearer|basic) )[\\w.~+/=-]{8,8192}`,
  ].join('|'),
  'gim',
);

/** Cheap, and found in the JSON of any value that holds one of the above. */
export const HINT = new RegExp(
  `${anyOf([...PREFIXES, '-----BEGIN ', '://'])}|passw|passphrase|pwd|secret|credential|token|cookie|authorization|(?<!")key`,
  'i',
);
