import { ButtonApi, ModalApi, type Action } from '@a2ui/web_core/v0_9';
import { Button as Pressable, Modal as Dialog } from 'antd';
import { use, useRef, useState } from 'react';
import { DialogContext, LabelContext, PressingContext, TitleContext } from './contexts.ts';
import { define, wordsOf } from './define.tsx';

const TYPES = { default: 'default', primary: 'primary', borderless: 'text' } as const;

const Button = define(ButtonApi, ({ props, buildChild, context: { componentModel, dataContext } }) => {
  const [pressing, dialog, [isBusy, setBusy], isPressed] = [
    use(PressingContext)!,
    use(DialogContext),
    useState(false),
    useRef(false),
  ];
  const action = componentModel.properties.action as Action;
  const look = { type: TYPES[props.variant ?? 'default'], 'aria-label': wordsOf(props.accessibility?.label) || undefined };
  const label = <LabelContext value>{buildChild(props.child)}</LabelContext>;
  if (dialog.open)
    return (
      <Pressable {...look} aria-haspopup="dialog" onClick={dialog.open}>
        {label}
      </Pressable>
    );
  // The server lets no other function be an action, and no address but an http or https one.
  if ('functionCall' in action) {
    const { href, host } = new URL(action.functionCall.args.url as string);
    return (
      <Pressable type={look.type} href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
        {label}
        <span>({host} ↗)</span>
      </Pressable>
    );
  }

  async function press(): Promise<void> {
    if (isPressed.current) return;
    setBusy((isPressed.current = true));
    const { event } = dataContext.resolveAction(action) as { event: { name: string } };
    if (await pressing.press(componentModel.id, event)) dialog.close?.();
    setBusy((isPressed.current = false));
  }

  return (
    <Pressable
      {...look}
      loading={isBusy}
      disabled={pressing.isOff || props.isValid === false}
      title={props.validationErrors?.[0]}
      onClick={() => void press()}
    >
      {label}
    </Pressable>
  );
});

const Modal = define(ModalApi, ({ props, buildChild, context: { componentModel, surfaceComponents } }) => {
  const [[isOpen, setOpen], title] = [useState(false), use(TitleContext)];
  const [open, close] = [() => setOpen(true), () => setOpen(false)];
  const isButton = surfaceComponents.get(componentModel.properties.trigger as string)?.type === 'Button';
  return (
    <>
      <DialogContext value={{ open }}>
        {isButton ? (
          buildChild(props.trigger)
        ) : (
          <Pressable aria-haspopup="dialog" onClick={open}>
            <LabelContext value>{buildChild(props.trigger)}</LabelContext>
          </Pressable>
        )}
      </DialogContext>
      <Dialog
        open={isOpen}
        destroyOnHidden
        title={[wordsOf(props.accessibility?.label), title].filter(Boolean).join(' · ')}
        footer={null}
        onCancel={close}
      >
        <DialogContext value={{ close }}>
          <div className="display-surface">{buildChild(props.content)}</div>
        </DialogContext>
      </Dialog>
    </>
  );
});

export const BUTTONS = [Button, Modal];
