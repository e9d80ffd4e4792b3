import { Problem, type Services } from 'ffai-agent/sdk';

type Used = Pick<Services, 'secrets' | 'redaction'>;

/** Also for what is stored, since a value can enter the vault after it was written down. */
export const redactorOf = async ({ secrets, redaction }: Used, org: string): Promise<(text: string) => string> =>
  redaction.within(org, await secrets.of(org));

/** What the pipeline does for a tool's arguments. */
export async function refuseSecrets(used: Used, org: string, text: string): Promise<void> {
  if (used.redaction.json((await redactorOf(used, org))(text)) !== text || text.includes('[REDACTED]'))
    throw new Problem(400, 'holds_secret', 'The text holds a secret, or [REDACTED] in place of one. Leave that part out.');
}
