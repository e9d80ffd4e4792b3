/** `text` and `json` take any Unicode, NUL and lone surrogates included. Both are `text` columns. */
export type FieldType = 'uuid' | 'text' | 'json' | 'integer' | 'boolean' | 'time';

/** How rows of a plugin's table map to objects. Columns are the fields' names in snake case. */
export interface Entity<T> {
  readonly table: string;
  readonly key: readonly (keyof T & string)[];
  readonly fields: { readonly [Field in keyof T]-?: FieldType };
}

export const defineEntity = <T>(entity: Entity<T>): Entity<T> => entity;
