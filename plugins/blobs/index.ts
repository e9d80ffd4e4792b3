import { randomUUID } from 'node:crypto';
import { Problem, definePlugin, isUuid } from 'ffai-agent/sdk';
import { BlobPages } from './entities.ts';

/** A page must fit a tool's inline output as JSON, or reading it would make another blob. */
const PAGE_JSON_CHARS = 40_000;
const PAGES_AT_ONCE = 50;

function split(text: string): string[] {
  const pages: string[] = [];
  for (let at = 0; at < text.length; at += pages.at(-1)!.length) {
    let page = text.slice(at, at + PAGE_JSON_CHARS * 0.75);
    while (JSON.stringify(page).length > PAGE_JSON_CHARS) page = page.slice(0, page.length * 0.75);
    pages.push(page.length > 1 && /[\ud800-\udbff]/.test(page.at(-1)!) ? page.slice(0, -1) : page);
  }
  return pages;
}

export default definePlugin<'database'>(({ database }) => ({
  services: {
    blobs: {
      async keep({ org, member, session }, whole) {
        const texts = split(whole);
        const [blob, pages, createdAt] = [randomUUID(), texts.length, new Date()];
        const rows = texts.map((text, index) => ({ blob, page: index + 1, pages, org, member, session, text, createdAt }));
        await database.scoped(org).transaction(async (store) => {
          while (rows.length > 0) await store.table(BlobPages).insert(...rows.splice(0, PAGES_AT_ONCE));
        });
        return {
          id: blob,
          instructions: `This is only the start. Call blobs_read with this blob and a page from 1 to ${pages} to read it all.`,
        };
      },
    },
  },
  tools: {
    async read({ blob, page = 1 }: { blob: string; page?: number }, { caller }) {
      const table = database.scoped(caller.org).table(BlobPages);
      const found = isUuid(blob) ? await table.findOne({ blob, page, member: caller.member }) : undefined;
      if (!found) throw new Problem(404, 'not_found', 'There is no such blob, or it has no such page.');
      return { page, pages: found.pages, text: found.text };
    },
  },
}));
