import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { vacatedPort } from './http.ts';
import { scratchFolder } from './scratch.ts';
import { reciter } from './reciter.ts';
import { until } from './until.ts';

/** A real llama-server with the reciter loaded, until the test ends. */
export async function llamaServer(window: number) {
  const file = join(scratchFolder(), 'reciter.gguf');
  writeFileSync(file, reciter());
  const port = await vacatedPort();
  const flags = `--host 127.0.0.1 --port ${port} --ctx-size ${window} --parallel 1 --threads 1 --jinja --offline`;
  const child = spawn('llama-server', ['--model', file, ...flags.split(' ')], { stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'close');
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  const origin = `http://127.0.0.1:${port}`;
  await until(
    async () => (await fetch(`${origin}/health`).catch(() => undefined))?.ok,
    () => `llama-server did not start:\n${log}`,
  );
  return { url: `${origin}/v1`, log: () => log };
}
