import { AutoComplete, type AutoCompleteProps } from 'antd';
import type { ReactNode } from 'react';

/** A model from the list, or one that is typed. While it holds a listed one, the whole list is offered. */
export function ModelInput({ models, ...input }: AutoCompleteProps<string> & { models: readonly string[] }): ReactNode {
  const typed = !input.value || models.includes(input.value) ? '' : input.value.toLowerCase();
  const options = models.filter((model) => model.toLowerCase().includes(typed)).map((value) => ({ value }));
  return <AutoComplete<string> {...input} options={options} />;
}
