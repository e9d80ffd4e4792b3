// The embedded database has one owner. While that is a server, commands are sent to it, over loopback, with a token
// that only those who can read the data folder have.
import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Terminal } from './commands.ts';

interface Reply {
  code: number;
  out: string;
  err: string;
}

const fileIn = (home: string): string => join(home, 'server.json');

/** Returns a function that stops. */
export async function acceptCommands(
  home: string,
  run: (argv: string[], terminal: Terminal) => Promise<number>,
): Promise<() => void> {
  const token = randomUUID();
  async function answer(incoming: IncomingMessage): Promise<Reply> {
    if (hash('sha256', incoming.headers.authorization ?? '') !== hash('sha256', token)) throw new Error('The token is wrong.');
    const { argv, cwd } = (await json(incoming)) as { argv: string[]; cwd: string };
    const reply = { out: '', err: '' };
    const code = await run(argv, { cwd, out: (text) => (reply.out += text), err: (text) => (reply.err += text) });
    return { code, ...reply };
  }
  const server = createServer(
    (incoming, response) =>
      void answer(incoming).then(
        (reply) => response.end(JSON.stringify(reply)),
        () => response.destroy(),
      ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  writeFileSync(fileIn(home), JSON.stringify({ port: (server.address() as AddressInfo).port, token, pid: process.pid }), {
    mode: 0o600,
  });
  return () => {
    rmSync(fileIn(home), { force: true });
    server.close();
  };
}

/** The command's exit code, or nothing when no server holds this folder. */
export async function sendCommand(home: string, argv: readonly string[], terminal: Terminal): Promise<number | undefined> {
  let response: IncomingMessage;
  try {
    const { port, token, pid } = JSON.parse(readFileSync(fileIn(home), 'utf8')) as { port: number; token: string; pid: number };
    // A server that was killed leaves its file behind, and another program may have its port by now.
    process.kill(pid, 0);
    const outgoing = request({ host: '127.0.0.1', port, method: 'POST', agent: false, headers: { authorization: token } });
    [response] = (await once(outgoing.end(JSON.stringify({ argv, cwd: terminal.cwd })), 'response')) as [IncomingMessage];
  } catch {
    return undefined;
  }
  const { code, out, err } = (await json(response)) as Reply;
  terminal.out(out);
  terminal.err(err);
  return code;
}
