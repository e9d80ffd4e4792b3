import { Alert } from 'antd';
import { formatDuration } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { useIsOperator } from './EndpointFields.tsx';
import type { Tested } from './profiles.ts';
import { t } from './text.ts';

const LATER = t('The provider is busy, or the account is out of credit. Check the account, and try again.');
const ADVICE: Record<string, string> = {
  model_auth: t('The provider refused the key. Copy it again.'),
  model_not_found: t('The endpoint has no such model. Choose another, or check the address.'),
  model_unreachable: t('Nothing answered. Check the address, and that the service is running.'),
  model_rate_limited: LATER,
  model_overloaded: LATER,
  model_not_allowed: t('Data may not go there yet. See Data limits in the admin console.'),
  no_model: t("No models were listed. Type a model's name and test again."),
  quota_exceeded: t('The quota is used up. Raise it, and test again.'),
};

function adviceFor({ code, message }: NonNullable<Tested['error']>, isOperator: boolean): string {
  if (!message.includes('FFAI_EGRESS_ALLOW'))
    return ADVICE[code] ?? t('The test failed. Check the address and the name of the model.');
  return isOperator
    ? t('This address is private. If it is yours, tick the box under the address and try again.')
    : t('This address is private. The operator must let the server connect to it.');
}

export function TestResult({ tested: { model, ms, error }, children }: { tested: Tested; children?: ReactNode }): ReactNode {
  const isOperator = useIsOperator();
  return (
    <Alert
      showIcon
      type={!error ? 'success' : error.code === 'no_model' ? 'warning' : 'error'}
      title={
        error
          ? adviceFor(error, isOperator)
          : t('It works: {{model}} answered in {{time}}.', { model, time: formatDuration(ms!) })
      }
      description={error ? <span className="plain-text">{error.message}</span> : children}
    />
  );
}
