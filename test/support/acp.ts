import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder } from './scratch.ts';

/**
 * Another agent, which answers each prompt with the next list of actions: `say`, `ask` or `run` (a command, with or
 * without a request first), and the others in acp-agent.mjs. `replies` replaces its answer to a method; null is none.
 */
export function scriptedAgent(turns: object[][], traits: { offers?: object; modes?: object; replies?: object } = {}) {
  const folder = scratchFolder();
  const [script, log] = [join(folder, 'script.json'), join(folder, 'log')];
  fs.writeFileSync(script, JSON.stringify({ turns, ...traits }));
  fs.writeFileSync(log, '');
  const heard = () =>
    fs
      .readFileSync(log, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const calls = (method: string) => heard().filter((message) => message.method === method);
  return {
    settings: { command: process.execPath, args: [resolve('test/support/acp-agent.mjs'), script, log] },
    heard,
    calls,
    prompts: (): string[] => calls('session/prompt').map(({ params }) => params.prompt[0].text),
    /** The options that were chosen in its requests for permission. */
    answers: () => heard().flatMap(({ result }) => (result?.outcome ? (result.outcome.optionId ?? 'cancelled') : [])),
  };
}
