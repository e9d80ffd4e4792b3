import { Alert, Button, Checkbox, Form, Input, InputNumber, Radio } from 'antd';
import { Failure, FormDialog, api, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import type { Server } from './server.ts';

interface Values {
  name: string;
  url: string;
  isSse: boolean;
  kind: 'none' | 'secret' | 'oauth';
  secret?: string;
  header?: string;
  clientId?: string;
  seconds?: number;
  enabled: boolean;
}

interface Props {
  server?: Server;
  taken?: string[];
  close(): void;
  onAdded?(name: string): void;
}

function bodyOf({ url, isSse, kind, secret, header, clientId, seconds, enabled }: Values, before?: Server): object {
  const given = Object.entries({ secret, header, clientId }).flatMap(([key, value]) =>
    value?.trim() ? [[key, value.trim()]] : [],
  );
  const { prefix, scopes } = before?.auth?.kind === kind ? before.auth : { prefix: undefined, scopes: undefined };
  return {
    url: url.trim(),
    transport: isSse ? 'sse' : undefined,
    auth: { kind, prefix, scopes, ...Object.fromEntries(given) },
    timeoutMs: seconds ? Math.round(seconds * 1000) : undefined,
    enabled,
  };
}

export function ServerDialog({ server, taken = [], close, onAdded }: Props): ReactNode {
  const [{ base }, [form]] = [useMe(), Form.useForm<Values>()];
  const [trial, setTrial] = useState<{ isBusy?: boolean; error?: unknown; found?: { tools: string[] } & Pick<Server, 'health'> }>(
    {},
  );
  const [kind, url] = [Form.useWatch('kind', form), Form.useWatch('url', form)];
  const keepsSecret = server?.auth?.secret !== undefined && kind === server.auth.kind && url === server.url;
  const put = <T,>(values: Values, query = ''): Promise<T> =>
    api.request<T>('PUT', `${base}/mcp-servers/${server?.name ?? values.name}${query}`, bodyOf(values, server));

  async function test(): Promise<void> {
    const values = await form.validateFields().catch(() => undefined);
    if (!values) return;
    setTrial({ isBusy: true });
    setTrial(
      await put<typeof trial.found>(values, '?dryRun=true').then(
        (found) => ({ found }),
        (error: unknown) => ({ error }),
      ),
    );
  }

  async function save(values: Values): Promise<void> {
    setTrial({});
    await put(values);
    onAdded?.(values.name);
  }

  const secretInput = (
    <Input.Password
      autoComplete="new-password"
      placeholder={keepsSecret ? t('Leave it empty to keep the stored one') : undefined}
    />
  );
  return (
    <FormDialog<Values>
      title={server ? t('Edit {{name}}', { name: server.name }) : t('Add a server')}
      verb={server ? t('Save') : t('Add')}
      form={form}
      initial={{
        url: server?.url,
        isSse: server?.transport === 'sse',
        kind: server?.auth?.kind ?? 'none',
        header: server?.auth?.header,
        clientId: server?.auth?.clientId,
        seconds: (server?.timeoutMs ?? 60_000) / 1000,
        enabled: server?.enabled ?? true,
      }}
      save={save}
      close={close}
      extra={
        <Button loading={trial.isBusy} onClick={() => void test()}>
          {t('Test')}
        </Button>
      }
    >
      {!server && (
        <Form.Item
          name="name"
          label={t('Name')}
          extra={t('It becomes part of the name of each tool.')}
          rules={[
            {
              required: true,
              pattern: /^[a-z\d]+([_-][a-z\d]+)*$/i,
              message: t('Use letters and digits, with single hyphens between them.'),
            },
            {
              validator: (_, name: string) =>
                taken.includes(name) ? Promise.reject(new Error(t('A server has this name already.'))) : Promise.resolve(),
            },
          ]}
        >
          <Input autoFocus maxLength={32} placeholder="tracker" />
        </Form.Item>
      )}
      <Form.Item
        name="url"
        label={t('Address')}
        extra={server && url !== server.url && t('At a new address, its tools must be classed again.')}
        rules={[
          {
            required: true,
            pattern: /^\s*(http|ws)s?:\/\/\S+\s*$/,
            message: t('Give an address that starts with https:// or wss://.'),
          },
        ]}
      >
        <Input inputMode="url" placeholder="https://mcp.example.com/mcp" />
      </Form.Item>
      <Form.Item name="isSse" valuePropName="checked">
        <Checkbox>{t('It uses the older SSE transport')}</Checkbox>
      </Form.Item>
      <Form.Item name="kind" label={t('Credential')}>
        <Radio.Group
          options={[
            { value: 'none', label: t('None') },
            { value: 'secret', label: t('One shared secret') },
            { value: 'oauth', label: t('Each member signs in') },
          ]}
        />
      </Form.Item>
      {kind === 'secret' && (
        <>
          <Form.Item
            name="secret"
            label={t('Secret')}
            preserve={false}
            rules={[{ required: !keepsSecret, message: t('Give the secret.') }]}
          >
            {secretInput}
          </Form.Item>
          <Form.Item name="header" label={t('Header')} extra={t('Leave it empty to send the secret as a bearer token.')}>
            <Input placeholder="X-API-Key" />
          </Form.Item>
        </>
      )}
      {kind === 'oauth' && (
        <>
          <Form.Item
            name="clientId"
            label={t('Client id')}
            extra={t('Only if the server asks you to register a client. Its redirect address is {{url}}', {
              url: `${location.origin}/api/me/connection-callback`,
            })}
          >
            <Input />
          </Form.Item>
          <Form.Item name="secret" label={t('Client secret')} preserve={false}>
            {secretInput}
          </Form.Item>
        </>
      )}
      <Form.Item name="seconds" label={t('Seconds that a call may take')}>
        <InputNumber min={0.1} max={900} />
      </Form.Item>
      <Form.Item name="enabled" valuePropName="checked" hidden={!server}>
        <Checkbox>{t('Offer its tools to members')}</Checkbox>
      </Form.Item>
      {trial.error !== undefined && <Failure error={trial.error} />}
      {trial.found && (
        <Alert
          type="success"
          showIcon
          title={
            trial.found.health.state === 'needs_sign_in'
              ? t('It answers. Save it, then sign in to list its tools.')
              : t('It answers. Tools found: {{number}}', { number: trial.found.tools.length })
          }
        />
      )}
    </FormDialog>
  );
}
