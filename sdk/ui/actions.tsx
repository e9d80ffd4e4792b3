import { App, Button, Tooltip, type ButtonProps } from 'antd';
import { useState, type ReactNode } from 'react';
import { reloadAll } from './api.ts';
import { explain } from './errors.ts';
import { t } from './words.ts';

export interface Action {
  /** What to say when it has worked. */
  done?: string;
  /** A question that must be confirmed first. */
  confirm?: string;
  /** What will happen, under that question. */
  consequence?: ReactNode;
  /** The word on the button that confirms. */
  verb?: string;
  danger?: boolean;
}

/** Runs a change, says how it went, and reads the screen's data again. It resolves with whether it worked. */
export function useAction(): (work: () => Promise<unknown>, action?: Action) => Promise<boolean> {
  const { message, modal } = App.useApp();
  return async (work, { done, confirm, consequence, verb, danger } = {}) => {
    const question = {
      title: confirm,
      content: consequence,
      okText: verb ?? t('Confirm'),
      okButtonProps: { danger },
      cancelText: t('Cancel'),
    };
    if (confirm && !(await modal.confirm(question))) return false;
    try {
      await work();
    } catch (error) {
      void message.error(explain(error), 8);
      return false;
    }
    await reloadAll();
    if (done) void message.success(done);
    return true;
  };
}

export function ActionButton({
  run,
  done,
  confirm,
  consequence,
  verb,
  ...button
}: Action & ButtonProps & { run(): Promise<unknown> }): ReactNode {
  const [act, [isBusy, setBusy]] = [useAction(), useState(false)];
  const work = (): Promise<unknown> => (setBusy(true), run());
  const action = {
    done,
    confirm,
    consequence,
    danger: button.danger,
    verb: verb ?? (typeof button.children === 'string' ? button.children : undefined),
  };
  return <Button {...button} loading={isBusy} onClick={() => void act(work, action).finally(() => setBusy(false))} />;
}

/** A button with no words on it, which `label` names for screen readers and in a tooltip. */
export const IconButton = ({ label, ...button }: ButtonProps & { label: string }): ReactNode => (
  <Tooltip title={label} mouseEnterDelay={0.5} destroyOnHidden>
    <Button type="text" aria-label={label} {...button} />
  </Tooltip>
);

/** Saves text as a file. */
export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
