import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { messageOf, type CliCall, type Contribution } from '../sdk/index.ts';

const { version } = createRequire(import.meta.url)('ffai-agent/package.json') as { version: string };

export interface Terminal {
  readonly cwd: string;
  out(text: string): void;
  err(text: string): void;
}

export interface Subcommand {
  readonly name: string;
  readonly spec: Contribution<'cli'>['spec'];
  load(): Promise<(call: CliCall) => unknown>;
}

/** Runs one command line against these subcommands, and returns its exit code. */
export async function runCommand(
  subcommands: readonly Subcommand[],
  argv: readonly string[],
  terminal: Terminal,
): Promise<number> {
  const program = new Command('ffai')
    .version(version)
    .exitOverride()
    .configureOutput({ writeOut: terminal.out, writeErr: terminal.err });
  for (const subcommand of subcommands) {
    const { description, arguments: args = {}, options = {} } = subcommand.spec;
    const command = subcommand.name
      .split(' ')
      .reduce((parent, word) => parent.commands.find((known) => known.name() === word) ?? parent.command(word), program);
    for (const [name, help] of Object.entries(args)) command.argument(name, help);
    for (const [flags, help] of Object.entries(options)) command.option(flags, help);
    command.description(description).action(async () => {
      const handler = await subcommand.load();
      await handler({
        args: command.args,
        options: command.opts(),
        cwd: terminal.cwd,
        print: (line) => terminal.out(`${line}\n`),
      });
    });
  }
  for (const group of program.commands)
    if (!group.description()) group.description(group.commands.map((command) => command.name()).join(', '));
  try {
    await program.parseAsync(argv, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    terminal.err(`ffai: ${messageOf(error)}\n`);
    return 1;
  }
}
