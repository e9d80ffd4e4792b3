import { defineEntity, type Actor } from 'ffai-agent/sdk';

export interface RuleRow {
  id: string;
  org: string;
  /** `grant` and `revoke` say who has a tool. The others say what happens to a call. */
  effect: 'grant' | 'revoke' | 'allow' | 'ask' | 'deny';
  rule: string;
  /** With neither, it is for every member. */
  role: string | null;
  member: string | null;
  reason: string | null;
  setBy: Actor;
  setAt: Date;
}

export const Rules = defineEntity<RuleRow>({
  table: 'rules',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    effect: 'text',
    rule: 'text',
    role: 'text',
    member: 'uuid',
    reason: 'text',
    setBy: 'text',
    setAt: 'time',
  },
});
