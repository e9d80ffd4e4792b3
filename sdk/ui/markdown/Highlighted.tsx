import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { common, createLowlight } from 'lowlight';
import { useMemo, type ReactNode } from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';

const lowlight = createLowlight(common);

export default function Highlighted({ text, language }: { text: string; language: string }): ReactNode {
  return useMemo(
    () =>
      lowlight.registered(language)
        ? (toJsxRuntime(lowlight.highlight(language, text), { Fragment, jsx, jsxs }) as ReactNode)
        : text,
    [text, language],
  );
}
