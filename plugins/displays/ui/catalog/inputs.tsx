import { CheckBoxApi, ChoicePickerApi, DateTimeInputApi, SliderApi, TextFieldApi } from '@a2ui/web_core/v0_9';
import { Checkbox, Input, Radio, Select, Slider } from 'antd';
import { useEffect, useId, useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import { define, wordsOf } from './define.tsx';
import { matches } from './matching.ts';

interface Control<T> {
  id: string;
  value: T;
  change(value: T): void;
  /** For the control's element. */
  marks: { 'aria-label': string; 'aria-invalid': boolean; 'aria-describedby'?: string };
}

interface FieldProps<T> {
  label?: unknown;
  value: T;
  setValue?(value: T): void;
  validationErrors?: string[];
  validationRegexp?: string;
  accessibility?: { label?: unknown };
  /** The control shows the label itself. */
  isLabelled?: boolean;
  children(control: Control<T>): ReactNode;
}

/** It keeps the value too, since one that is not bound to the data has nowhere else to go. Faults show once it has been changed. */
function Field<T>({
  label,
  value: given,
  setValue,
  validationErrors = [],
  validationRegexp,
  accessibility,
  isLabelled,
  children,
}: FieldProps<T>): ReactNode {
  const [id, [own, setOwn], [fits, setFits]] = [useId(), useState<{ value: T; over: string }>(), useState(true)];
  const over = JSON.stringify(given) ?? '';
  const value = own?.over === over ? own.value : given;
  useEffect(() => {
    const stale = new AbortController();
    if (validationRegexp) void matches(validationRegexp, wordsOf(value), stale.signal).then(setFits);
    return () => stale.abort();
  }, [validationRegexp, value]);
  const fault = own && (validationErrors[0] ?? (fits ? undefined : t('This is not in the expected form.')));
  const name = wordsOf(accessibility?.label) || wordsOf(label) || t('Value');
  const change = (next: T): void => {
    setOwn({ value: next, over });
    setValue?.(next);
  };
  return (
    <div className="display-field">
      {!isLabelled && wordsOf(label) && <label htmlFor={id}>{wordsOf(label)}</label>}
      {children({
        id,
        value,
        change,
        marks: { 'aria-label': name, 'aria-invalid': !!fault, 'aria-describedby': fault && `${id}fault` },
      })}
      {fault && (
        <span id={`${id}fault`} role="alert" className="display-fault small">
          {fault}
        </span>
      )}
    </div>
  );
}

const TextField = define(TextFieldApi, ({ props }) => (
  <Field<string> {...props} value={wordsOf(props.value)}>
    {({ id, value, change, marks }) => {
      const shared = { id, value, ...marks, status: marks['aria-invalid'] ? ('error' as const) : undefined, autoComplete: 'off' };
      const onChange = ({ target }: { target: { value: string } }): void => change(target.value);
      if (props.variant === 'longText') return <Input.TextArea {...shared} rows={3} onChange={onChange} />;
      if (props.variant === 'obscured')
        return <Input {...shared} type="password" autoComplete="new-password" onChange={onChange} />;
      return <Input {...shared} type={props.variant === 'number' ? 'number' : 'text'} onChange={onChange} />;
    }}
  </Field>
));

const ChoicePicker = define(ChoicePickerApi, ({ props }) => {
  const options = props.options.map(({ label, value }) => ({ label: wordsOf(label), value }));
  const isMany = props.variant === 'multipleSelection';
  return (
    <Field<string[]> {...props} value={[props.value ?? []].flat().map(wordsOf)}>
      {({ id, value, change, marks }) =>
        props.filterable || (isMany && props.displayStyle === 'chips') ? (
          <Select<string | string[]>
            {...{ id, options, ...marks }}
            mode={isMany ? 'multiple' : undefined}
            showSearch={{ optionFilterProp: 'label' }}
            value={isMany ? value : value[0]}
            onChange={(picked) => change([picked].flat())}
          />
        ) : isMany ? (
          <Checkbox.Group {...{ options, value, ...marks }} onChange={change} />
        ) : (
          <Radio.Group
            {...{ options, ...marks }}
            optionType={props.displayStyle === 'chips' ? 'button' : 'default'}
            value={value[0]}
            onChange={({ target }) => change([target.value as string])}
          />
        )
      }
    </Field>
  );
});

const DateTimeInput = define(DateTimeInputApi, ({ props }) => {
  const type = !props.enableTime ? 'date' : props.enableDate ? 'datetime-local' : 'time';
  const part = { date: /^\d{4}-\d\d-\d\d/, 'datetime-local': /^[\d-]{10}T\d\d:\d\d/, time: /\d\d:\d\d/ }[type];
  const shown = (iso: unknown): string | undefined => part.exec(wordsOf(iso))?.[0];
  return (
    <Field<string> {...props} value={shown(props.value) ?? ''}>
      {({ id, value, change, marks }) => (
        <Input
          {...{ id, type, value, ...marks }}
          min={shown(props.min)}
          max={shown(props.max)}
          onChange={({ target }) => change(target.value)}
        />
      )}
    </Field>
  );
});

export const INPUTS = [
  TextField,
  ChoicePicker,
  DateTimeInput,
  define(CheckBoxApi, ({ props }) => (
    <Field<boolean> {...props} value={!!props.value} isLabelled>
      {({ value, change, marks }) => (
        <Checkbox {...marks} checked={value} onChange={({ target }) => change(target.checked)}>
          {wordsOf(props.label)}
        </Checkbox>
      )}
    </Field>
  )),
  define(SliderApi, ({ props: { min = 0, max, ...props } }) => (
    <Field<number> {...props} value={Number(props.value) || min}>
      {({ value, change, marks }) => (
        <Slider
          {...{ min, max, value }}
          step={max - min > 1 ? 1 : 0.01}
          ariaLabelForHandle={marks['aria-label']}
          onChange={change}
        />
      )}
    </Field>
  )),
];
