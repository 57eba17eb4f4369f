import { execa } from 'execa';
import type { Writable } from 'node:stream';

// Its input ends when the engine does, even by SIGKILL, and the last line that it read names the families then alive.
const SCRIPT = `while read -r line; do leaders=$line; done
for leader in $leaders; do kill -s KILL -- "-$leader"; command -p pkill -KILL -s "$leader"; done`;

const watched = new Set<number>();
let input: Writable | undefined;

function start(): Writable {
  const options = { detached: true, cleanup: false, reject: false, cwd: '/', env: {}, extendEnv: false };
  const subprocess = execa('/bin/sh', ['-c', SCRIPT], { ...options, stdout: 'ignore', stderr: 'ignore' });
  subprocess.unref();
  return subprocess.stdin;
}

/** While it is watched, the tree of `leader` does not outlive this process. */
export function setWatched(leader: number, isWatched: boolean): void {
  if (isWatched) watched.add(leader);
  else watched.delete(leader);
  if (!input?.writable) input = start();
  input.write(`${[...watched].join(' ')}\n`);
}
