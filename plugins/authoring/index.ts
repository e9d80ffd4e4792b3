import { hash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { definePlugin, type CliCall, type LockEntry } from 'ffai-agent/sdk';
import { buildInto, builderOn, typeScriptOf, type Inspected } from './build.ts';
import { linkProduct, scaffold } from './scaffold.ts';
import { checkSkills } from './skills.ts';

type Runtime = LockEntry['runtime'];

const folderOf = ({ args, cwd }: CliCall): string => resolve(cwd, args[0] ?? '.');
const runtimeOf = ({ options }: CliCall): Runtime => (options.trust ? 'process' : 'isolate');

export default definePlugin<'contributions'>(({ contributions }) => {
  const builder = builderOn(contributions);

  /** Writes and checks the types of a plugin in TypeScript. Returns whether it is one. */
  async function compile(folder: string, runtime: Runtime): Promise<boolean> {
    const { manifest } = contributions.inspect(folder, runtime);
    if (!typeScriptOf(folder, manifest.main)) return false;
    const { checkTypes, writeTypes } = await import('./types.js');
    linkProduct(folder);
    await writeTypes(folder, manifest);
    await checkTypes(folder);
    return true;
  }

  async function check(folder: string, runtime: Runtime, into?: string): Promise<Inspected> {
    if (await compile(folder, runtime)) into ??= join(folder, '.build');
    if (!into) return builder.withBuilt(folder, runtime, (_built, inspected) => inspected);
    rmSync(into, { recursive: true, force: true });
    return buildInto(into, folder, runtime, contributions);
  }

  /** A sound plugin that needs trust passes, and is said to need it. */
  function leastTrustOf(call: CliCall): Runtime {
    contributions.inspect(folderOf(call), 'process');
    try {
      contributions.inspect(folderOf(call), runtimeOf(call));
      return runtimeOf(call);
    } catch (error) {
      call.print(`It needs --trust. ${(error as Error).message}`);
      return 'process';
    }
  }

  return {
    services: { builder },
    cli: {
      async 'plugin new'(call) {
        const folder = folderOf(call);
        const isNew = !existsSync(folder);
        scaffold(folder);
        await check(folder, 'isolate').catch((error: unknown) => {
          if (isNew) rmSync(folder, { recursive: true });
          throw error;
        });
        call.print(`Made ${folder}. Its test runs with \`npm test\` there.`);
      },
      async 'plugin check'(call) {
        const { manifest, grants } = await check(folderOf(call), leastTrustOf(call));
        for (const warning of checkSkills(folderOf(call), manifest)) call.print(warning);
        call.print(`${manifest.id} ${manifest.version} is sound. It asks for: ${grants.join(', ') || 'nothing'}.`);
      },
      async 'plugin pack'(call) {
        const runtime = leastTrustOf(call);
        await compile(folderOf(call), runtime);
        const { create } = await import('tar');
        const file = await builder.withBuilt(folderOf(call), runtime, async (cwd, { manifest }) => {
          const file = resolve(call.cwd, `${manifest.id}-${manifest.version}.tgz`);
          await create({ file, cwd, gzip: true, portable: true, noMtime: true, prefix: 'package' }, readdirSync(cwd).sort());
          return file;
        });
        call.print(`Packed ${file} (sha256 ${hash('sha256', readFileSync(file))}).`);
      },
      async 'plugin dev'(call) {
        const [folder, runtime] = [folderOf(call), leastTrustOf(call)];
        const { dev } = await import('./dev.js');
        const grants = builder.privateGrants(call.options.allowPrivate, contributions.inspect(folder, runtime).grants);
        await dev({ folder, runtime, grants, print: call.print, build: (into) => check(folder, runtime, into) });
      },
    },
  };
});
