import type { JsonObject } from './json.ts';

/** On whose behalf something runs. It holds no rights: the kernel looks them up each time. */
export interface Caller {
  readonly org: string;
  readonly member: string;
}

export interface Member {
  readonly id: string;
  readonly kind: 'person' | 'service';
  readonly email: string;
  readonly name: string;
  readonly roles: readonly string[];
  /** Permission codes. `*` stands for all of them. */
  readonly permissions: readonly string[];
  readonly dataScope: 'own' | 'department' | 'department_and_below' | 'organisation';
  readonly department?: string;
  /** The departments whose records the data scope covers. `scopeFilter` turns the scope into a query's condition. */
  readonly departments: readonly string[];
  /** Goes up at each suspension, which ends the keys and browser sessions of earlier generations. */
  readonly generation: number;
  /** A BCP 47 tag. */
  readonly language: string;
  /** An IANA name. */
  readonly timeZone: string;
}

/** An immutable snapshot. Any change to the organisation makes a new one with a higher version. */
export interface Org {
  readonly id: string;
  readonly name: string;
  readonly version: number;
  /** Only what an admin has set. `PluginInfo` adds the defaults. */
  readonly plugins: ReadonlyMap<string, PluginSetting>;
}

export interface PluginSetting {
  readonly enabled: boolean;
  readonly config: JsonObject;
  /** When there are any, only members with one of these roles get the plugin. */
  readonly pilotRoles: readonly string[];
  readonly setBy: Actor;
  readonly setAt: string;
}

/** A caller's rights as they stand now. The same object is returned until they change. */
export interface Rights {
  readonly org: Org;
  readonly member: Member;
}

/** Who made an HTTP request. */
export type Principal = { readonly kind: 'operator' } | MemberPrincipal;

/** With a key that has scopes, `member.permissions` holds only those that the scopes cover. */
export interface MemberPrincipal extends Rights {
  readonly kind: 'member';
  readonly by: 'key' | 'cookie' | 'token';
  /** The name of the OAuth client that a token was issued to. */
  readonly client?: string;
  readonly scopes?: readonly string[];
  readonly expiresAt?: Date;
}

/** Who an audit event names. */
export type Actor = 'operator' | 'system' | `member:${string}`;

export type PermissionMode = 'default' | 'accept_edits' | 'bypass' | 'read_only' | 'ask_every_time';
