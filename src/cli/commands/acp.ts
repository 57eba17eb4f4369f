import { Readable, Writable } from 'node:stream';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import { settingsNotices } from '../../config/load.ts';
import { serveEditor } from '../../acp-server/server.ts';
import { UsageError } from '../../text/errors.ts';
import type { SessionFlags } from '../flags.ts';
import { settingsFor, startedWith } from '../invocation.ts';

const NOT_FOR_AN_EDITOR = ['resume', 'continue', 'detach', 'plain', 'json', 'memory'] as const;

export async function serveAcp(words: string[], flags: SessionFlags): Promise<void> {
  if (words.length || NOT_FOR_AN_EDITOR.some((flag) => flags[flag] !== undefined))
    throw new UsageError('With --acp, the editor chooses the sessions, sends the prompts and shows the output.');
  if (process.stdin.isTTY) process.stderr.write('Waiting for an editor on standard input. Ctrl+D ends it.\n');
  const stream = ndJsonStream(
    Writable.toWeb(process.stdout) as WritableStream<Uint8Array>,
    Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>,
  );
  const server = serveEditor(stream, {
    sessionFor: (stored) => startedWith(stored, flags),
    noticesFor: (cwd) => settingsNotices(settingsFor(cwd, flags)),
  });
  process.on('SIGTERM', server.close).on('SIGINT', server.close);
  await server.ended;
}
