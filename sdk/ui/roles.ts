import { t } from './words.ts';

/** A built-in role in the member's language. */
export function roleName(name: string): string {
  const builtIn = new Map([
    ['admin', t('Admin')],
    ['member', t('Member')],
    ['auditor', t('Auditor')],
  ]);
  return builtIn.get(name) ?? name;
}
