// A form made from a JSON Schema. Values that the schema does not describe are kept as they are.
import { DeleteOutlined, PlusOutlined } from '@ant-design/icons';
import { Button, Form, Input } from 'antd';
import { IconButton } from 'ffai-agent/sdk/ui';
import { useId, useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import { INPUTS } from './inputs.tsx';
import { Unsendable, isObject, kindOf, startOf, titleOf, type FieldProps, type Schema } from './schema.ts';

interface Entry {
  key: number;
  name: string;
  value: unknown;
}

/** The rows of a list, or with `isNamed` of a map. They are kept here, since a name can be empty or doubled while it is typed. */
function Entries({
  label,
  schema,
  first,
  most = Infinity,
  isNamed,
  set,
}: {
  label: string;
  schema: Schema;
  first: [string, unknown][];
  most?: number;
  isNamed?: boolean;
  set(entries: Entry[]): void;
}): ReactNode {
  const id = useId();
  const [entries, setEntries] = useState(first.map(([name, value], key): Entry => ({ key, name, value })));
  const keep = (next: Entry[]): void => (setEntries(next), set(next));
  const change = (at: number, part: Partial<Entry>): void => keep(entries.with(at, { ...entries[at]!, ...part }));
  const add = (): void => keep([...entries, { key: (entries.at(-1)?.key ?? 0) + 1, name: '', value: startOf(schema) }]);
  return (
    <>
      {entries.map(({ key, name, value }, at) => (
        <div key={key} className="orgs-entry">
          <div className={isNamed && kindOf(schema) !== 'object' ? 'grow columns' : 'grow'}>
            {isNamed && (
              <Form.Item label={t('Name')} htmlFor={id + key}>
                <Input id={id + key} required value={name} onChange={({ target }) => change(at, { name: target.value })} />
              </Form.Item>
            )}
            <Field
              label={isNamed ? (schema.title ?? t('Value')) : `${schema.title ?? label} ${at + 1}`}
              schema={schema}
              value={value}
              set={(changed) => change(at, { value: changed })}
            />
          </div>
          <IconButton
            label={t('Remove {{name}}', { name: (isNamed && name) || `${label} ${at + 1}` })}
            icon={<DeleteOutlined aria-hidden />}
            onClick={() => keep(entries.toSpliced(at, 1))}
          />
        </div>
      ))}
      {entries.length < most && (
        <Button size="small" aria-label={t('Add to {{label}}', { label })} icon={<PlusOutlined aria-hidden />} onClick={add}>
          {t('Add')}
        </Button>
      )}
    </>
  );
}

function Properties({ label, schema, value, set }: FieldProps): ReactNode {
  const { properties = {}, required = [], additionalProperties: more } = schema;
  // Held here too, so that the other fields keep their values while the map's cannot be sent.
  const [fields, setFields] = useState(isObject(value) ? value : {});
  const [fault, setFault] = useState<Unsendable>();
  const isListed = ([name]: [string, unknown]): boolean => Object.hasOwn(properties, name);

  function keep(entries: [string, unknown][], nextFault?: Unsendable): void {
    const next = Object.fromEntries(entries.filter(([, item]) => item !== undefined));
    setFields(next);
    setFault(nextFault);
    set(nextFault ?? (Object.keys(next).length > 0 || !schema.properties ? next : undefined));
  }

  function setRest(entries: Entry[]): void {
    const names = [...Object.keys(properties), ...entries.map(({ name }) => name)];
    const name = names.find((one, at) => one && names.indexOf(one) < at);
    keep(
      [
        ...Object.entries(fields).filter(isListed),
        ...entries.map((entry): [string, unknown] => [entry.name, entry.value]).filter((entry) => !isListed(entry)),
      ],
      name ? new Unsendable(t('{{label}} has the name {{name}} twice.', { label, name })) : undefined,
    );
  }

  return (
    <>
      {Object.entries(properties).map(([name, part]) => (
        <Field
          key={name}
          label={titleOf(name, part)}
          schema={part}
          isRequired={required.includes(name) && value !== undefined && part.default === undefined}
          value={fields[name]}
          set={(changed) => keep(Object.entries({ ...fields, [name]: changed }), fault)}
        />
      ))}
      {isObject(more) && (
        <Entries
          isNamed
          label={label}
          schema={more}
          first={Object.entries(fields).filter((entry) => !isListed(entry))}
          set={setRest}
        />
      )}
    </>
  );
}

/** The fields of an object, or the rows of a list, with no frame around them. */
export function Inside(props: FieldProps): ReactNode {
  const { label, schema, value, set } = props;
  const kind = kindOf(schema);
  if (kind === 'object') return <Properties {...props} />;
  if (kind !== 'list') return <Field {...props} />;
  return (
    <Entries
      label={label}
      schema={schema.items!}
      most={schema.maxItems}
      first={Object.entries(Array.isArray(value) ? value : [])}
      set={(entries) => set(entries.map((entry) => entry.value))}
    />
  );
}

function Field(props: FieldProps & { isRequired?: boolean }): ReactNode {
  const [{ label, schema }, id, kind] = [props, useId(), kindOf(props.schema)];
  if (kind === 'object' || kind === 'list')
    return (
      <fieldset className="orgs-group">
        <legend>{label}</legend>
        {schema.description && <p className="muted">{schema.description}</p>}
        <Inside {...props} />
      </fieldset>
    );
  const Control = INPUTS[kind];
  return (
    <Form.Item label={label} htmlFor={id} extra={schema.description}>
      <Control {...props} id={id} />
    </Form.Item>
  );
}
