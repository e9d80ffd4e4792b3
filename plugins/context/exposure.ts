import { memoise, type CatalogTool } from 'ffai-agent/sdk';

const MOST_SHOWN = 40;

/**
 * The tools that the model is shown. It finds the others by searching, which changes nothing at the start of the prompt.
 * Those that come with a new organisation go first, and those that it has added fill the rest in the catalog's order.
 */
export const shownOf = memoise((tools: readonly CatalogTool[]): readonly CatalogTool[] => {
  const direct = tools.filter(({ exposure }) => exposure !== 'deferred');
  const isUsual = ({ plugin, name }: CatalogTool): boolean =>
    plugin.lock.use !== undefined && plugin.lock.use !== 'off' && name.startsWith(`${plugin.id}_`);
  return [...direct.filter(isUsual), ...direct.filter((tool) => !isUsual(tool))].slice(0, MOST_SHOWN);
});
