import { once } from 'node:events';
import { createKernel, type Kernel } from '../kernel/index.ts';
import { runCommand, type Subcommand, type Terminal } from './commands.ts';
import { homeOf, optionsFrom } from './environment.ts';
import { acceptCommands, sendCommand } from './relay.ts';

const { env } = process;
const argv = process.argv.slice(2);
const terminal: Terminal = {
  cwd: process.cwd(),
  out: (text) => process.stdout.write(text),
  err: (text) => process.stderr.write(text),
};
// A reader such as `head` may stop before the output does.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
const isEmbedded = !env.DATABASE_URL;

async function run(): Promise<number> {
  const kernel = createKernel(optionsFrom(env));
  const subcommands = (serve: () => Promise<void>): Subcommand[] => [
    { name: 'serve', spec: { description: 'Serve the API and the web page.' }, load: async () => serve },
    ...kernel.contributions.list('cli'),
  ];
  const relayed = (words: string[], from: Terminal): Promise<number> =>
    runCommand(
      subcommands(() => Promise.reject(new Error('A server is running.'))),
      words,
      from,
    );
  try {
    const isLocal = kernel.contributions
      .list('cli')
      .some(({ name, spec }) => spec.local && `${argv.join(' ')} `.startsWith(`${name} `));
    const relayedCode =
      isEmbedded && !isLocal && argv[0] !== 'serve' ? await sendCommand(homeOf(env), argv, terminal) : undefined;
    if (relayedCode !== undefined) return relayedCode;
    // Only a command that no bundled plugin has is worth opening the database to look for.
    const known = subcommands(async () => undefined).map(({ name }) => name.split(' ')[0]);
    if (/^[a-z]/.test(argv[0] ?? '') && ![...known, 'help'].includes(argv[0])) await kernel.contributions.reload();
    return await runCommand(
      subcommands(() => serve(kernel, relayed)),
      argv,
      terminal,
    );
  } finally {
    await kernel.stop();
  }
}

async function serve(kernel: Kernel, relayed: Parameters<typeof acceptCommands>[1]): Promise<void> {
  const log = await kernel.service('log');
  // One plugin's forgotten promise must not end every organisation's turns.
  process.on('unhandledRejection', (err) => log.error({ err }, 'A promise was rejected and nothing handled it.'));
  // Printed together, so that whoever waits for "listening on" finds everything ready.
  const lines: string[] = [];
  await kernel.serve((line) => lines.push(`${line}\n`));
  const stopRelay = isEmbedded ? await acceptCommands(homeOf(env), relayed) : undefined;
  const signalled = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  terminal.out(lines.join(''));
  await signalled;
  stopRelay?.();
}

try {
  process.exitCode = await run();
} catch (error) {
  terminal.err(`ffai: ${(error as Error).message}\n`);
  process.exitCode = 1;
}
// A plugin's own timer or socket would otherwise keep the process alive.
process.stdout.write('', () => process.exit());
