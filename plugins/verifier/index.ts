import { resolve } from 'node:path';
import { definePlugin, type CliCall, type TrailReport } from 'ffai-agent/sdk';
import { checkpointsIn, exportIn } from './files.ts';
import { verify } from './verify.ts';

function show(print: CliCall['print'], name: string, { valid, chains, events, checkpoints, faults }: TrailReport): boolean {
  print(`${name}: ${valid ? 'valid' : 'BROKEN'}. Sound events: ${events}. Chains: ${chains}. Checkpoints: ${checkpoints}.`);
  for (const { chain, seq, reason } of faults) print(`  ${chain ? `${chain}, event ${seq}: ` : ''}${reason}`);
  return valid;
}

/** It uses no database and no key itself, so that an auditor can check an export on any machine. */
export default definePlugin<'contributions'>(({ contributions }) => ({
  services: { verifier: { verify } },
  cli: {
    async 'audit verify'({ args: [file], options, cwd, print }) {
      const {
        checkpoint: files = [],
        publicKey: publicKeys = [],
        org: only,
      } = options as { checkpoint?: string[]; publicKey?: string[]; org?: string };
      const held = files.flatMap((path) => checkpointsIn(resolve(cwd, path)));
      const results: boolean[] = [];
      if (file) {
        if (held.length + publicKeys.length === 0)
          throw new Error(
            'Give --public-key or --checkpoint, from somewhere other than the export. Anyone can sign an export with a key of their own.',
          );
        const report = await verify(exportIn(resolve(cwd, file), publicKeys), held);
        if (report.checkpoints + report.chains === 0) throw new Error(`${file} is empty.`);
        results.push(show(print, file, report));
      } else {
        const unseen = new Set([...held.map(({ org }) => org), ...(only ? [only] : [])].filter((org) => org === (only ?? org)));
        for (const entry of contributions.list('trails')) {
          for await (const [org, source] of (await entry.load())()) {
            unseen.delete(org);
            if (org === (only ?? org))
              results.push(
                show(
                  print,
                  `Organisation ${org}`,
                  await verify(
                    source,
                    held.filter((checkpoint) => checkpoint.org === org),
                  ),
                ),
              );
          }
        }
        for (const org of unseen) results.push((print(`Organisation ${org}: BROKEN. The database has no trail of it.`), false));
        if (results.length === 0) throw new Error('The database holds no organisation. Check FFAI_HOME or DATABASE_URL.');
      }
      if (held.length === 0)
        print('No checkpoint from outside was given, so a trail that was cut short together with its checkpoints would pass.');
      if (results.includes(false)) throw new Error('The audit trail is not valid.');
    },
  },
}));
