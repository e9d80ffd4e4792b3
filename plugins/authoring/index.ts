import { hash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { definePlugin, type CliCall, type LockEntry, type Manifest } from 'ffai-agent/sdk';
import { buildInto, builderOn, checkCode, typeScriptOf } from './build.ts';
import { linkProduct, scaffold } from './scaffold.ts';

type Runtime = LockEntry['runtime'];

const folderOf = ({ args, cwd }: CliCall): string => resolve(cwd, args[0] ?? '.');
const runtimeOf = ({ options }: CliCall): Runtime => (options.trust ? 'process' : 'isolate');

export default definePlugin<'contributions'>(({ contributions }) => {
  async function check(folder: string, runtime: Runtime, into?: string): Promise<{ manifest: Manifest; grants: string[] }> {
    const inspected = contributions.inspect(folder, runtime);
    const { main } = inspected.manifest;
    if (typeScriptOf(folder, main)) {
      const { checkTypes, writeTypes } = await import('./types.js');
      linkProduct(folder);
      await writeTypes(folder, inspected.manifest);
      await checkTypes(folder);
      into ??= join(folder, '.build');
    }
    if (into) {
      rmSync(into, { recursive: true, force: true });
      await buildInto(into, folder, main, runtime);
    }
    await checkCode(into ?? folder, main, runtime);
    return inspected;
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

  const builder = builderOn(contributions);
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
        call.print(`${manifest.id} ${manifest.version} is sound. It asks for: ${grants.join(', ') || 'nothing'}.`);
      },
      async 'plugin pack'(call) {
        const runtime = leastTrustOf(call);
        const { manifest } = await check(folderOf(call), runtime);
        const file = resolve(call.cwd, `${manifest.id}-${manifest.version}.tgz`);
        const { create } = await import('tar');
        await builder.withBuilt(folderOf(call), runtime, (cwd) =>
          create({ file, cwd, gzip: true, portable: true, noMtime: true, prefix: 'package' }, readdirSync(cwd).sort()),
        );
        call.print(`Packed ${file} (sha256 ${hash('sha256', readFileSync(file))}).`);
      },
      async 'plugin dev'(call) {
        const [folder, runtime] = [folderOf(call), leastTrustOf(call)];
        const { dev } = await import('./dev.js');
        const grants = String(call.options.allowPrivate ?? '')
          .split(',')
          .filter(Boolean)
          .map((host) => `private:${host}`);
        await dev({ folder, runtime, grants, print: call.print, build: (into) => check(folder, runtime, into) });
      },
    },
  };
});
