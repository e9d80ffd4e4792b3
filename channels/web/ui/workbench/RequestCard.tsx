import { ApiOutlined, OrderedListOutlined, QuestionCircleOutlined, SafetyOutlined } from '@ant-design/icons';
import { Button, Input } from 'antd';
import type { Answer, RequestItem } from 'ffai-agent/sdk/client';
import { Json, Markdown, api, useAction } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';

interface Props {
  request: RequestItem;
  answer(answer: Answer): void;
  /** Saving a key resumes the turn that waited for it. */
  onConnected(): void;
}

const Card = ({ icon, label, children }: { icon: ReactNode; label: string; children: ReactNode }): ReactNode => (
  <section className="request stack" aria-label={label}>
    <span className="request-kind">
      <span aria-hidden>{icon}</span> {label}
    </span>
    {children}
  </section>
);

export function RequestCard({ request, answer, onConnected }: Props): ReactNode {
  const act = useAction();
  const refuse = (word: string): ReactNode => <Button onClick={() => answer({ decision: 'deny' })}>{word}</Button>;
  const decide = (yes: string, no: string): ReactNode => (
    <div className="row">
      <Button type="primary" onClick={() => answer({ decision: 'allow' })}>
        {yes}
      </Button>
      {refuse(no)}
    </div>
  );

  if (request.kind === 'permission' && request.name === 'modes_exit_plan')
    return (
      <Card icon={<OrderedListOutlined />} label={t('Plan')}>
        <Markdown text={String(request.input.plan)} />
        {decide(t('Approve the plan'), t('Keep planning'))}
      </Card>
    );

  if (request.kind === 'permission')
    return (
      <Card icon={<SafetyOutlined />} label={t('Confirmation')}>
        <h2 className="plain-text">{request.preview ?? t('Run {{name}}?', { name: request.name })}</h2>
        {request.reason && <p className="plain-text">{request.reason}</p>}
        <Json title={t('{{name}} runs once, with exactly these arguments', { name: request.name })} value={request.input} />
        {decide(t('Allow'), t('Deny'))}
      </Card>
    );

  if (request.kind === 'connect') {
    const path = `/api/me/connections/${encodeURIComponent(request.connection)}`;
    const connect = (form: FormData): void =>
      request.method === 'apiKey'
        ? void act(() => api.request('PUT', path, { key: form.get('key') }).then(onConnected))
        : location.assign(`${path}/begin`);
    return (
      <Card icon={<ApiOutlined />} label={t('Connect')}>
        <h2>{t('Connect {{title}}', { title: request.title })}</h2>
        <p className="muted">{t('A tool needs your own account there. The agent and the plugin never see the credential.')}</p>
        <form className="row" action={connect}>
          {request.method === 'apiKey' && (
            <Input
              className="grow"
              name="key"
              type="password"
              aria-label={t('API key')}
              placeholder={t('API key')}
              autoComplete="off"
              required
            />
          )}
          <Button type="primary" htmlType="submit">
            {t('Connect')}
          </Button>
          {refuse(t('Not now'))}
        </form>
      </Card>
    );
  }

  return (
    <Card icon={<QuestionCircleOutlined />} label={t('Question')}>
      <h2 className="plain-text">{request.question}</h2>
      {request.options.map((text, index) => (
        <Button key={index} className="option" onClick={() => answer({ text })}>
          {text}
        </Button>
      ))}
      <form className="row" action={(form) => answer({ text: String(form.get('text')) })}>
        <Input
          className="grow"
          name="text"
          aria-label={t('Your answer')}
          placeholder={t('Type an answer')}
          autoComplete="off"
          required
        />
        <Button type="primary" htmlType="submit">
          {t('Answer')}
        </Button>
        {refuse(t('Skip'))}
      </form>
    </Card>
  );
}
