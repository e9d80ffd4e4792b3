import { defineEntity } from 'ffai-agent/sdk';

export interface TodoList {
  session: string;
  org: string;
  todos: { text: string; status: 'pending' | 'in_progress' | 'done' }[];
}

export const TodoLists = defineEntity<TodoList>({
  table: 'todo_lists',
  key: ['session'],
  fields: { session: 'uuid', org: 'uuid', todos: 'json' },
});
