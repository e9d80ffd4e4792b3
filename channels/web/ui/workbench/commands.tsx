import { useApi } from 'ffai-agent/sdk/ui';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { t } from '../text.ts';

interface Suggestions {
  list: ReactNode;
  /** The id of the one that Enter would take. */
  active?: string;
  /** Says whether the key was for the list. */
  takes(event: KeyboardEvent): boolean;
}

/** The commands that start with what follows the slash, while that is all that has been typed. */
export function useCommands(text: string, complete: (text: string) => void): Suggestions {
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const { data } = useApi<{ commands: { name: string; description: string }[] }>(
    typed === undefined ? undefined : '/api/commands',
  );
  const [[at, setAt], [dismissed, setDismissed]] = [useState(0), useState<string>()];
  const found =
    typed === undefined || dismissed === text ? [] : (data?.commands.filter(({ name }) => name.startsWith(typed)) ?? []);
  const chosen = found[Math.min(at, found.length - 1)];

  function takes(event: KeyboardEvent): boolean {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    // Enter sends a command that is typed in full.
    const completes = event.key === 'Tab' || (event.key === 'Enter' && chosen?.name !== typed);
    if (!chosen || (step === undefined && !completes && event.key !== 'Escape')) return false;
    event.preventDefault();
    if (step !== undefined) setAt((found.indexOf(chosen) + step) % found.length);
    else if (completes) complete(`/${chosen.name} `);
    else setDismissed(text);
    return true;
  }

  const list = chosen && (
    <div className="commands" role="listbox" tabIndex={0} aria-label={t('Commands')}>
      {found.map((command) => (
        <div
          key={command.name}
          id={`command-${command.name}`}
          role="option"
          aria-selected={command === chosen}
          ref={(row) => void (command === chosen && row?.scrollIntoView({ block: 'nearest' }))}
          onMouseDown={(event) => (event.preventDefault(), complete(`/${command.name} `))}
        >
          <code>/{command.name}</code>
          <span className="clipped muted">{command.description}</span>
        </div>
      ))}
    </div>
  );
  return { list, takes, active: chosen && `command-${chosen.name}` };
}
