import { randomUUID } from 'node:crypto';
import { Problem, definePlugin, isUuid, splitPages } from 'ffai-agent/sdk';
import { BlobPages } from './entities.ts';

const PAGES_AT_ONCE = 50;

export default definePlugin<'database'>(({ database }) => ({
  services: {
    blobs: {
      async keep({ org, member, session }, whole) {
        const texts = splitPages(whole);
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
