// The controls for single values. An empty one sets nothing, so that the default applies.
import { AutoComplete, Button, Checkbox, Input, InputNumber, Select, Switch } from 'antd';
import { Badge } from 'ffai-agent/sdk/ui';
import { createContext, use, useState, type ReactNode } from 'react';
import { BY_LABEL } from '../parts.tsx';
import { t } from '../text.ts';
import { choicesOf, notJson, type FieldProps, type Kind } from './schema.ts';

type Props = FieldProps & { id: string; isRequired?: boolean };

const REFERENCE = 'secret://';

/** The references to the vault's secrets. */
export const SecretsContext = createContext<string[]>([]);

const placeholderOf = ({ schema }: Props): string | undefined =>
  schema.default === undefined ? undefined : String(schema.default);

function Text(props: Props): ReactNode {
  const { id, value = '', set, isRequired } = props;
  const [text, secrets] = [String(value ?? ''), use(SecretsContext)];
  const offered = text.startsWith('secret:') ? secrets.filter((reference) => reference.startsWith(text)) : [];
  if (text.includes('\n'))
    return (
      <Input.TextArea id={id} autoSize={{ maxRows: 12 }} value={text} onChange={({ target }) => set(target.value || undefined)} />
    );
  return (
    <AutoComplete
      id={id}
      value={text}
      options={offered.map((reference) => ({ value: reference }))}
      onChange={(typed: string) => set(typed || undefined)}
    >
      <Input required={isRequired} placeholder={placeholderOf(props)} />
    </AutoComplete>
  );
}

function Secret({ id, label, value, set, isRequired }: Props): ReactNode {
  const [text, secrets] = [String(value ?? ''), use(SecretsContext)];
  const [isTyping, setTyping] = useState(false);
  if (text.startsWith(REFERENCE) && !isTyping)
    return (
      <div className="row">
        <Badge tone="good">{t('In the vault')}</Badge>
        <code className="orgs-wrap">{text.slice(REFERENCE.length)}</code>
        <Button size="small" aria-label={t('Replace or clear {{label}}', { label })} onClick={() => set(undefined)}>
          {t('Replace or clear')}
        </Button>
      </div>
    );
  return (
    <div className="row">
      <Input.Password
        id={id}
        className="grow"
        autoComplete="new-password"
        required={isRequired}
        placeholder={t('Goes into the vault')}
        value={text}
        onChange={({ target }) => set(target.value || undefined)}
        onFocus={() => setTyping(true)}
        onBlur={() => setTyping(false)}
      />
      {secrets.length > 0 && (
        <Select
          className="orgs-filter"
          showSearch={BY_LABEL}
          aria-label={t('A stored secret for {{label}}', { label })}
          placeholder={t('Or a stored secret')}
          popupMatchSelectWidth={false}
          options={secrets.map((reference) => ({ value: reference, label: reference.slice(REFERENCE.length) }))}
          onChange={set}
        />
      )}
    </div>
  );
}

function Choice({ id, schema, value, set, isRequired }: Props): ReactNode {
  const choices = choicesOf(schema)!;
  const at = choices.findIndex((choice) => JSON.stringify(choice.value) === JSON.stringify(value));
  return (
    <Select
      id={id}
      allowClear={!isRequired}
      showSearch={BY_LABEL}
      placeholder={choices.find((choice) => choice.value === schema.default)?.label}
      options={choices.map(({ label }, index) => ({ value: index, label }))}
      value={at < 0 ? undefined : at}
      onChange={(index?: number) => set(choices[index ?? -1]?.value)}
    />
  );
}

function JsonBox({ id, label, value, set }: Props): ReactNode {
  const [text, setText] = useState(JSON.stringify(value, null, 2) ?? '');
  function type(typed: string): void {
    setText(typed);
    try {
      set(typed.trim() ? JSON.parse(typed) : undefined);
    } catch {
      set(notJson(label));
    }
  }
  return (
    <Input.TextArea
      id={id}
      className="mono"
      autoSize={{ minRows: 2 }}
      placeholder="JSON"
      value={text}
      onChange={({ target }) => type(target.value)}
    />
  );
}

export const INPUTS: Record<Exclude<Kind, 'list' | 'object'>, (props: Props) => ReactNode> = {
  text: Text,
  secret: Secret,
  choice: Choice,
  json: JsonBox,
  choices: ({ label, schema, value, set }) => (
    <Checkbox.Group aria-label={label} options={choicesOf(schema.items!)} value={(value ?? []) as unknown[]} onChange={set} />
  ),
  number: (props) => (
    <InputNumber
      id={props.id}
      required={props.isRequired}
      placeholder={placeholderOf(props)}
      value={props.value as number | undefined}
      onChange={(value) => props.set(value ?? undefined)}
    />
  ),
  boolean: ({ id, schema, value, set }) => (
    <Switch id={id} checked={(value ?? schema.default) === true} onChange={(isOn) => set(isOn)} />
  ),
};
