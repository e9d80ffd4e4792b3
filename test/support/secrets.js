// Made-up credentials in their issuers' shapes, put together here so that no scanner takes this file for a leak.
const filler = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(8).slice(0, length);
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

export const SECRETS = {
  openai: `sk-proj-${filler(48)}`,
  anthropic: `sk-ant-api03-${filler(60)}`,
  github: `ghp_${filler(36)}`,
  githubFineGrained: `github_pat_${filler(22)}_${filler(59)}`,
  aws: `AKIA${filler(16).toUpperCase()}`,
  google: `AIza${filler(35)}`,
  slack: `xoxb-1234567890-${filler(24)}`,
  jwt: `${base64url({ alg: 'HS256' })}.${base64url({ sub: '1234567890' })}.${filler(43)}`,
  pem: [`-----BEGIN ${'PRIVATE'} KEY-----`, filler(64), filler(64), 'AB==', `-----END ${'PRIVATE'} KEY-----`].join('\n'),
};
