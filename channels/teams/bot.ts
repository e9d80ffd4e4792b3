// The bot's registration with Microsoft, which only the operator sets.
import { isUuid, type Settings } from 'ffai-agent/sdk';

export interface Bot {
  readonly id: string;
  readonly secret: string;
  /** The tenant that holds the registration. */
  readonly tenant?: string;
  readonly cloud: string;
  readonly loginUrl?: string;
  readonly metadataUrl?: string;
}

const CLOUDS = ['public', 'usgov', 'usgovdod', 'china'];

/** Says what is wrong with the environment, if anything. */
export function faultIn(env: Settings['env']): string | undefined {
  const {
    FFAI_TEAMS_APP_ID: id,
    FFAI_TEAMS_CLOUD: cloud = 'public',
    FFAI_TEAMS_LOGIN_URL: login,
    FFAI_TEAMS_METADATA_URL: metadata,
  } = env;
  if (!id || !env.FFAI_TEAMS_APP_SECRET) return 'FFAI_TEAMS_APP_ID and FFAI_TEAMS_APP_SECRET must both be set.';
  if (!isUuid(id)) return "FFAI_TEAMS_APP_ID must be the bot's app ID, which is a UUID.";
  if (!CLOUDS.includes(cloud)) return `FFAI_TEAMS_CLOUD must be one of ${CLOUDS.join(', ')}.`;
  if (login && !URL.canParse(login)) return 'FFAI_TEAMS_LOGIN_URL must be an address, such as https://login.microsoftonline.com.';
  if (metadata && !(URL.canParse(metadata) && metadata.endsWith('/openidconfiguration')))
    return 'FFAI_TEAMS_METADATA_URL must be an address that ends in /openidconfiguration.';
}

export const botIn = (env: Settings['env']): Bot | undefined =>
  faultIn(env)
    ? undefined
    : {
        id: env.FFAI_TEAMS_APP_ID!.toLowerCase(),
        secret: env.FFAI_TEAMS_APP_SECRET!,
        tenant: env.FFAI_TEAMS_APP_TENANT,
        cloud: env.FFAI_TEAMS_CLOUD ?? 'public',
        loginUrl: env.FFAI_TEAMS_LOGIN_URL?.replace(/\/$/, ''),
        metadataUrl: env.FFAI_TEAMS_METADATA_URL,
      };
