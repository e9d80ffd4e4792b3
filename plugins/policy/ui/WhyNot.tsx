import { Button, Form, Input, Select } from 'antd';
import { ACTIONS, DataTable, Empty, MemberSelect, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { CallDialog } from './CallDialog.tsx';
import { MODES, type Rule, type Tool } from './data.ts';
import { t } from './text.ts';
import { Reasons, VERDICTS, Verdict } from './Verdict.tsx';

/** Refusals come first, but for those of plugins that are off, which are many and the same for everyone. */
const rankOf = ({ decision, reasons }: Tool): number =>
  reasons.some(({ kind }) => kind === 'plugin_off') ? 3 : ['deny', 'confirm', 'allow'].indexOf(decision);

export function WhyNot({ member, rules, choose }: { member: string; rules: Rule[]; choose(id: string): void }): ReactNode {
  const [permissionMode, setMode] = useState('default');
  const [channel, setChannel] = useState('');
  const [trying, setTrying] = useState<Tool>();
  const [path, session] = [
    `${useMe().base}/members/${encodeURIComponent(member)}/tools`,
    { permissionMode, channel: channel || 'web' },
  ];
  const tools = useAll<Tool>(`${path}?${new URLSearchParams({ ...session, inputs: 'true' }).toString()}`);
  return (
    <>
      <Form layout="vertical" className="form columns">
        <Form.Item label={t('Member')} htmlFor="why-member">
          <MemberSelect id="why-member" value={member} onChange={choose} />
        </Form.Item>
        <Form.Item label={t('Mode')} htmlFor="why-mode">
          <Select
            id="why-mode"
            options={Object.entries(MODES).map(([value, label]) => ({ value, label }))}
            value={permissionMode}
            onChange={setMode}
          />
        </Form.Item>
        <Form.Item label={t('Channel')} htmlFor="why-channel">
          <Input
            id="why-channel"
            placeholder="web"
            maxLength={100}
            value={channel}
            onChange={({ target }) => setChannel(target.value)}
          />
        </Form.Item>
      </Form>
      <DataTable<Tool>
        from={{ ...tools, data: tools.data?.toSorted((a, b) => rankOf(a) - rankOf(b)) }}
        rowKey="name"
        textOf={({ name, decision }) => `${name} ${VERDICTS[decision][0]}`}
        empty={<Empty title={t('No tools are installed')} />}
        columns={[
          {
            title: t('Tool'),
            render: (_, tool) => (
              <>
                <div className="row">
                  <code className="policy-wrap">{tool.name}</code>
                  <Verdict tool={tool} />
                </div>
                <div className="muted">
                  <Reasons tool={tool} rules={rules} />
                </div>
              </>
            ),
          },
          {
            ...ACTIONS,
            render: (_, tool) => (
              <Button
                size="small"
                aria-label={t('Check a call of {{name}}', { name: tool.name })}
                onClick={() => setTrying(tool)}
              >
                {t('Check a call')}
              </Button>
            ),
          },
        ]}
      />
      {trying && <CallDialog tool={trying} path={path} session={session} rules={rules} close={() => setTrying(undefined)} />}
    </>
  );
}
