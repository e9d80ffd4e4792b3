// The types of a plugin's handlers, made from its manifest, and the compiler's verdict on its code.
import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { JsonSchema, Manifest } from 'ffai-agent/sdk';
import { compile } from 'json-schema-to-typescript';

const require = createRequire(import.meta.url);
const quoted = JSON.stringify;

export async function writeTypes(folder: string, { config, uses = [], contributes = {} }: Manifest): Promise<void> {
  const declared: string[] = [];
  /** Each schema has a namespace, so that the names inside two of them cannot collide. */
  async function typeOf(schema: unknown, otherwise: string): Promise<string> {
    if (!schema) return otherwise;
    const { title: _title, $id: _id, ...rest } = schema as JsonSchema;
    const options = { bannerComment: '', $refOptions: { resolve: { external: false } } };
    const text = await compile(rest, 'Value', options);
    return `Schema${declared.push(`declare namespace Schema${declared.length + 1} {\n${text}}`)}.Value`;
  }

  const withConfig = `{ readonly config: ${await typeOf(config, 'sdk.JsonObject')} }`;
  const points: string[] = [];
  for (const [point, entries] of Object.entries(contributes)) {
    const handlers: string[] = [];
    for (const [name, spec] of Object.entries(entries)) {
      const type =
        point === 'tools' && !spec.executor
          ? `(input: ${await typeOf(spec.input, 'sdk.JsonObject')}, call: sdk.ToolCall & ${withConfig}) => sdk.Awaitable<${await typeOf(spec.output, 'unknown')} | ReturnType<sdk.ToolCall['suspend']>>`
          : point === 'hooks'
            ? `(payload: Extract<sdk.HookPayload, { event: ${quoted(spec.event)} }>, call: sdk.CallContext & ${withConfig}) => sdk.Awaitable<sdk.HookReply | void>`
            : undefined;
      if (type) handlers.push(`    ${quoted(name)}: ${type};`);
    }
    if (handlers.length > 0) points.push(`  ${point}: {\n${handlers.join('\n')}\n  };`);
  }
  const used = uses.map((name) => quoted(name)).join(' | ') || 'never';
  const lines = [
    '// Made from plugin.json by `ffai plugin check`. Do not edit.',
    "import type * as sdk from 'ffai-agent/sdk';",
    ...declared,
    `export interface Handlers extends Omit<sdk.Handlers, 'tools' | 'hooks'> {\n${points.join('\n')}\n}`,
    `export type Plugin = (services: Pick<sdk.Services, ${used}>) => sdk.Awaitable<Handlers>;\n`,
  ];
  writeFileSync(join(folder, 'plugin-types.d.ts'), lines.join('\n\n'));
}

export async function checkTypes(folder: string): Promise<void> {
  if (!existsSync(join(folder, 'tsconfig.json'))) return;
  const typeRoots = [join(folder, 'node_modules/@types'), dirname(dirname(require.resolve('@types/node/package.json')))];
  const args = [require.resolve('typescript/bin/tsc'), '--noEmit', '--typeRoots', typeRoots.join()];
  await promisify(execFile)(process.execPath, args, { cwd: folder }).catch((error: Error & { stdout?: string }) => {
    throw new Error(`The code does not compile.\n${error.stdout || error.message}`);
  });
}
