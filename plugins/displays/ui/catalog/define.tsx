import { createComponentImplementation, type ReactComponentImplementation } from '@a2ui/react/v0_9';
import type { ComponentApi } from '@a2ui/web_core/v0_9';

export type Implementation = ReactComponentImplementation;

/** As `createComponentImplementation`, and gives the component its weight in a row or a column. */
export function define<Api extends ComponentApi>(
  api: Api,
  Drawn: Parameters<typeof createComponentImplementation<Api>>[1],
): Implementation {
  return createComponentImplementation(api, (given) => {
    const { weight } = given.props as { weight?: number };
    if (weight === undefined) return <Drawn {...given} />;
    return (
      <div className="display-weighted" style={{ flexGrow: weight }}>
        <Drawn {...given} />
      </div>
    );
  });
}

/** A binding can lead to a value of any type, or to none. */
export const wordsOf = (value: unknown): string =>
  typeof value === 'string' ? value : typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
