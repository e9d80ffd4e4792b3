// The official MCP conformance suite, as a program.
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SUITE = dirname(fileURLToPath(import.meta.resolve('@modelcontextprotocol/conformance/package.json')));

const asModule = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
// The suite imports fs.globSync, which Node.js 20 lacks and which these scenarios never call.
const FS = asModule("export * from 'node:fs'; export const globSync = undefined;");
const HOOK = asModule(`export const resolve = (name, context, next) =>
  next(name === 'fs' && context.parentURL.endsWith('conformance/dist/index.js') ? ${JSON.stringify(FS)} : name, context);`);
const PRELOAD = asModule(`import { register } from 'node:module'; register(${JSON.stringify(HOOK)});`);

/** The arguments for `node` that start it. */
export const PROGRAM = ['--import', PRELOAD, join(SUITE, 'dist/index.js')];
