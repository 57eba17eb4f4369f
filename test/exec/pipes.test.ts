import { Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startShell } from '../../src/exec/shell.ts';
import { scratchFolder } from '../support/scratch.ts';

test.each([
  ['a command', 'echo one; echo two >&2'],
  ['what a command leaves running', 'echo one; echo two; sleep 0.3 &'],
])('the pipe of %s is closed though no event tells of its end, as on macOS', async (_what, text) => {
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(Socket.prototype, 'push').mockReturnValue(true);
  const resumed = vi.spyOn(Socket.prototype, 'resume');
  let output = '';
  const env = { PATH: process.env.PATH! };
  const shell = startShell({ text }, { cwd: scratchFolder(), env, onData: (chunk) => (output += chunk.toString()) });
  const reader = resumed.mock.contexts.find((socket) => !socket.writable && !socket.destroyed);
  await shell.gone;
  expect([output, reader.destroyed]).toEqual(['one\ntwo\n', true]);
});
