import { Form, Input } from 'antd';
import type { SignIns } from 'ffai-agent/sdk/client';
import { ActionButton, ClientContext, Loaded, SaveForm, api, operatorApi, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import Console from './Console.tsx';
import { Door } from './Door.tsx';
import { restart } from './arrival.ts';
import { t } from './text.ts';

export default function Operator(): ReactNode {
  const leave = (): Promise<void> => operatorApi.request('POST', '/api/sign-out').then(() => restart());
  return (
    <Loaded from={useApi<SignIns>('/api/sign-in')}>
      {({ operator }) =>
        operator ? (
          <ClientContext value={operatorApi}>
            <Console area="operator" foot={<ActionButton run={leave}>{t('Sign out as the operator')}</ActionButton>} />
          </ClientContext>
        ) : (
          <Door title={t('Sign in as the operator')}>
            <SaveForm<{ operatorKey: string }>
              verb={t('Sign in')}
              done=""
              save={(body) => api.request('POST', '/api/sign-in', body)}
            >
              <Form.Item
                name="operatorKey"
                label={t("The operator's key")}
                rules={[{ required: true }]}
                extra={t('It is the value of FFAI_OPERATOR_KEY. Without one, print a link with "npx ffai link --operator".')}
              >
                <Input.Password autoComplete="off" />
              </Form.Item>
            </SaveForm>
            <Link href="/">{t('Back to chat')}</Link>
          </Door>
        )
      }
    </Loaded>
  );
}
