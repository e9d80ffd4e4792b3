// Builds dist/: compiled TypeScript, the manifests and migrations beside it, and each plugin's page.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { build } from 'vite';
import { digest, root, sources, stamp } from './sources.js';

const built = digest();
const dist = join(root, 'dist');
rmSync(dist, { recursive: true, force: true });

// `npm run lint` checks the types, so that a first start does not wait for that.
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '--noCheck'], { cwd: root, stdio: 'inherit' });

for (const path of sources().filter((path) => /\.(json|sql|md|template)$/.test(path))) cpSync(join(root, path), join(dist, path));

// What runs inside an isolate can import nothing, so it is one script.
const guest = 'kernel/host/isolate/guest';
buildSync({
  entryPoints: [join(root, `${guest}.ts`)],
  outfile: join(dist, `${guest}.js`),
  bundle: true,
  minify: true,
  keepNames: true,
  allowOverwrite: true,
});

for (const page of sources().filter((path) => path.endsWith(join('ui', 'index.html')))) {
  await build({
    root: join(root, dirname(page)),
    configFile: false,
    logLevel: 'warn',
    resolve: { alias: { 'ffai-agent/sdk/client': join(root, 'sdk/client/index.ts') } },
    build: { outDir: join(dist, dirname(page)), emptyOutDir: true },
  });
}
writeFileSync(stamp, built);
