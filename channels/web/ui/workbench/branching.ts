import { api } from 'ffai-agent/sdk/ui';
import { useLocation } from 'wouter';
import { useConversing } from './conversing.ts';
import type { Said } from './exchanges.ts';
import { choiceFor, saveChoice } from './Pickers.tsx';
import { newId } from './store.ts';

/** Sends a message again, as it was or edited, in a new session that holds all that came before it. */
export function useBranching(): (said: Said, text?: string) => Promise<void> {
  const [{ session }, [, navigate]] = [useConversing(), useLocation()];
  return async (said, text = said.text) => {
    const [id, model] = [newId(), choiceFor(session)];
    await api.request('POST', `/api/sessions/${session}/branches`, { id, before: said.seq });
    const events = api.stream(id, { text, model, files: said.files.length > 0 ? said.files.map((file) => file.id) : undefined });
    // Once the turn has begun, the new session's page joins it.
    await events.next();
    await events.return(undefined);
    saveChoice(id, model);
    navigate(`/s/${id}`);
  };
}
