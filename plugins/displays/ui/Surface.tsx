// A2UI's renderer with our catalog. It is loaded when the first display is drawn.
import { A2uiSurface } from '@a2ui/react/v0_9';
import { Catalog, MessageProcessor, type A2uiMessage } from '@a2ui/web_core/v0_9';
import { useState, type ReactNode } from 'react';
import { catalogId } from '../schemas/catalog.json';
import { BUTTONS } from './catalog/buttons.tsx';
import { CONTENT } from './catalog/content.tsx';
import { PressingContext, TitleContext, type Pressing } from './catalog/contexts.ts';
import { DATA } from './catalog/data.tsx';
import { FUNCTIONS } from './catalog/functions.ts';
import { Icon } from './catalog/Icon.tsx';
import { INPUTS } from './catalog/inputs.tsx';
import { LAYOUT } from './catalog/layout.tsx';
import { t } from './text.ts';

const catalog = new Catalog(catalogId, [...LAYOUT, ...CONTENT, Icon, ...INPUTS, ...BUTTONS, ...DATA], FUNCTIONS);

export default function Surface({
  messages,
  title,
  pressing,
}: {
  messages: A2uiMessage[];
  title: string;
  pressing: Pressing;
}): ReactNode {
  // A version never changes, and what the member has typed must outlive a second reading of it.
  const [surface] = useState(() => {
    const processor = new MessageProcessor([catalog]);
    processor.processMessages(structuredClone(messages));
    return [...processor.model.surfacesMap.values()][0];
  });
  if (!surface) return <p className="muted">{t('This display has been cleared.')}</p>;
  return (
    <PressingContext value={pressing}>
      <TitleContext value={title}>
        <div className="display-surface">
          <A2uiSurface surface={surface} />
        </div>
      </TitleContext>
    </PressingContext>
  );
}
