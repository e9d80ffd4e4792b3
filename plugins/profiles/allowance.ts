/** No list is no limit. */
export const lists = (names: readonly string[] | undefined, name: string | undefined): boolean =>
  names?.some((listed) => listed.toLowerCase() === name?.toLowerCase()) ?? true;
