import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';

/** Written once the pty has stopped echoing, just before the program starts. */
export const READY = '§';

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Runs a program in a 120x40 pty, made by util-linux's `script`, and counts what it writes. */
export function openPty(argv: string[], { cwd, env }) {
  const command = `stty cols 120 rows 40 -echo; printf ${READY}; exec ${argv.map(quote).join(' ')}`;
  const child = spawn('script', ['-qfc', command, '/dev/null'], {
    cwd,
    env: { ...env, TERM: 'xterm-256color', SHELL: '/bin/sh' },
  });
  const waiting = new Set<{ text: string; resolve: (at: number) => void }>();
  const pty = {
    pid: child.pid!,
    bytes: 0,
    type: (keys: string) => void child.stdin.write(keys),
    /** When `text` is next written. Only changed cells are, so it must be text that is new on the screen. */
    written: (text: string) => new Promise<number>((resolve) => waiting.add({ text, resolve })),
    close: () => void child.kill('SIGTERM'),
  };
  child.stdin.on('error', () => {});
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    pty.bytes += Buffer.byteLength(chunk);
    for (const each of waiting) if (chunk.includes(each.text) && waiting.delete(each)) each.resolve(performance.now());
  });
  onTestFinished(pty.close);
  return pty;
}
