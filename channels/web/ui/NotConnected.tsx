import type { ReactNode } from 'react';
import { Door } from './Door.tsx';
import { t } from './text.ts';

const EXPIRED = t('This request has expired, or began in another browser. Start again from the app.');
const UNKNOWN = t(
  'This server does not know the app, or cannot read its description. Remove the server from the app and add it again.',
);

/** By OAuth's error codes. */
const REASONS = new Map([
  ['request_expired', EXPIRED],
  ['invalid_client', UNKNOWN],
  ['invalid_redirect_uri', t('The app asked to send you to an address that it has not registered.')],
  ['invalid_target', t('The app asked for an address that this server does not offer. Check the address that you gave it.')],
]);

export default function NotConnected({ code }: { code: string }): ReactNode {
  return (
    <Door title={t('The app was not connected')}>
      <p>{REASONS.get(code) ?? t('Its request is not valid, or has expired. Start again from the app.')}</p>
    </Door>
  );
}
