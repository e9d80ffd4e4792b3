import { ArrowUpOutlined, PaperClipOutlined } from '@ant-design/icons';
import { Sender } from '@ant-design/x';
import { Alert, Button } from 'antd';
import type { NewMessage, SessionItem, UploadedFile } from 'ffai-agent/sdk/client';
import { IconButton, api, explain, useMe } from 'ffai-agent/sdk/ui';
import { useEffect, useRef, useState, type ComponentRef, type KeyboardEvent, type ReactNode } from 'react';
import { t } from '../text.ts';
import { useCommands } from './commands.tsx';
import { changeDraft, sendDraft, useDraft, type Draft } from './drafts.ts';
import { FileChip } from './FileChip.tsx';
import { ModePicker, ModelPicker, choiceFor, saveChoice, type Mode } from './Pickers.tsx';
import { newId } from './store.ts';

export type Sending = Omit<NewMessage, 'files'> & { text: string; files: UploadedFile[]; key: string };

interface Props {
  id: string;
  isNew: boolean;
  session?: SessionItem;
  folder?: string;
  isRunning: boolean;
  send(message: Sending): Promise<void>;
}

/** A phone's Enter makes a new line, and opening its keyboard unasked would cover the page. */
const HAS_KEYBOARD = !matchMedia('(pointer: coarse)').matches;

/** Safari ends a composition before the Enter that confirms it, and marks that Enter with this code alone. */
const isComposing = ({ nativeEvent, keyCode }: KeyboardEvent): boolean => nativeEvent.isComposing || keyCode === 229;

/** Files dropped anywhere on the page. Returns whether some are being dragged over it. */
function useDrop(take: (files: FileList) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const leaving = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      const handle = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        setOver(type === 'dragover');
        if (type === 'drop') take(event.dataTransfer.files);
      };
      addEventListener(type, handle, leaving);
    }
    return () => leaving.abort();
  });
  return isOver;
}

export function Composer({ id, isNew, session, folder, isRunning, send }: Props): ReactNode {
  const { member } = useMe();
  const name = `${member.id}.${isNew ? 'new' : id}`;
  const draft = useDraft(name);
  const change = (next: (before: Draft) => Draft): void => changeDraft(name, next);
  const [[uploading, setUploading], [problems, setProblems]] = [useState<File[]>([]), useState<string[]>([])];
  const [[model, setModel], [picked, pick]] = [useState(() => choiceFor(id)), useState<Mode>()];
  const [input, chooser] = [useRef<ComponentRef<typeof Sender>>(null), useRef<HTMLInputElement>(null)];
  const setText = (text: string): void => change((before) => ({ ...before, text }));
  const commands = useCommands(draft.text, setText);
  const stored = session?.plan ? 'plan' : (session?.mode ?? 'default');
  useEffect(() => pick(undefined), [stored]);
  // Given as props, these would also go on the box around the text area.
  useEffect(() => {
    const area = input.current!.inputElement as HTMLElement;
    area.ariaLabel = t('Message');
    area.setAttribute('aria-activedescendant', commands.active ?? '');
  }, [commands.active]);
  useEffect(() => void (HAS_KEYBOARD && input.current?.focus()), []);

  function attach(files: FileList): void {
    for (const file of [...files]) {
      setUploading((others) => [...others, file]);
      void api
        .upload(file.name, file)
        .then(
          (uploaded) => change((before) => ({ ...before, files: [...before.files, uploaded] })),
          (error: unknown) => setProblems((others) => [...others, `${file.name}: ${explain(error)}`]),
        )
        .finally(() => setUploading((others) => others.filter((other) => other !== file)));
    }
  }
  const isOver = useDrop(attach);

  const canSend = !isRunning && uploading.length === 0 && (draft.text.trim() !== '' || draft.files.length > 0);
  function submit(): void {
    if (!canSend) return;
    const modes = picked && (picked === 'plan' ? { planMode: true } : { planMode: false, permissionMode: picked });
    const message = { text: draft.text, files: draft.files, ...modes, model };
    const content = JSON.stringify([id, message]);
    const tried = draft.tried?.content === content ? draft.tried : { content, key: newId() };
    setProblems([]);
    saveChoice(id, model);
    sendDraft(name, `${member.id}.${id}`, { ...draft, tried }, () => send({ ...message, key: tried.key })).catch(
      (error: unknown) => setProblems([explain(error)]),
    );
  }

  function keyDown(event: KeyboardEvent): false {
    if (isComposing(event) || commands.takes(event)) return false;
    if (event.key === 'Enter' && !event.shiftKey && HAS_KEYBOARD) {
      event.preventDefault();
      submit();
    }
    return false;
  }

  const remove = (file: UploadedFile): void =>
    change((before) => ({ ...before, files: before.files.filter((other) => other.id !== file.id) }));
  const header = draft.files.length + uploading.length > 0 && (
    <div className="row attached">
      {draft.files.map((file) => (
        <FileChip key={file.id} {...file} mediaType={file.type} remove={() => remove(file)} />
      ))}
      {uploading.map((file, index) => (
        <FileChip key={index} name={file.name} size={file.size} />
      ))}
    </div>
  );
  const footer = (
    <div className="composer-tools">
      <IconButton size="small" label={t('Attach files')} icon={<PaperClipOutlined />} onClick={() => chooser.current!.click()} />
      <ModePicker mode={picked ?? stored} pick={pick} />
      <span className="grow" />
      <ModelPicker model={model} folder={folder} pick={(chosen) => (setModel(chosen), isNew || saveChoice(id, chosen))} />
      {isRunning ? (
        <Button
          type="primary"
          shape="circle"
          aria-label={t('Stop')}
          icon={<span className="stop" />}
          onClick={() => void api.cancel(id).catch((error: unknown) => setProblems([explain(error)]))}
        />
      ) : (
        <Button
          type="primary"
          shape="circle"
          aria-label={t('Send')}
          icon={<ArrowUpOutlined />}
          disabled={!canSend}
          onClick={submit}
        />
      )}
    </div>
  );

  return (
    <div className={isOver ? 'composer is-target' : 'composer'}>
      {problems.map((problem, index) => (
        <Alert
          key={index}
          type="error"
          showIcon
          title={problem}
          closable={{ 'aria-label': t('Close'), onClose: () => setProblems([]) }}
        />
      ))}
      {draft.files.flatMap((file) =>
        file.warnings.map((warning) => (
          <Alert key={file.id + warning} type="warning" showIcon title={`${file.name}: ${warning}`} />
        )),
      )}
      {commands.list}
      <Sender
        ref={input}
        placeholder={isOver ? t('Drop files to attach them') : t('Ask, or type / for commands')}
        autoSize={{ minRows: 1, maxRows: 10 }}
        value={draft.text}
        header={header}
        footer={footer}
        suffix={false}
        onChange={setText}
        onKeyDown={keyDown}
        onPasteFile={attach}
      />
      <input ref={chooser} type="file" multiple hidden onChange={({ target }) => (attach(target.files!), (target.value = ''))} />
    </div>
  );
}
