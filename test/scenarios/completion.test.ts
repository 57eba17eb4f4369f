import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { saveSession } from '../support/journals.ts';
import { lacks } from '../support/programs.ts';
import { WILK, project } from '../support/project.ts';

const COMPLETIONS = [
  ['wilk ta', 'wilk tasks'],
  ['wilk tasks expo', 'wilk tasks export'],
  ['wilk tasks export --fo', 'wilk tasks export --format'],
  ['wilk tasks export --format h', 'wilk tasks export --format html'],
  ['wilk tasks export --format=m', 'wilk tasks export --format=md'],
  ['wilk tasks export --format md 3f', 'wilk tasks export --format md 3fa85f6457'],
  ['wilk --model run --resume 3', 'wilk --model run --resume 3fa85f6457'],
  ['wilk attach la', 'wilk attach last'],
  ['wilk run TO', 'wilk run TODO.md'],
  ['wilk --memory TO', 'wilk --memory TODO.md'],
  ['wilk config set commands.sa', 'wilk config set commands.sandbox'],
  ['wilk completion z', 'wilk completion zsh'],
  ['wilk fix the ta', 'wilk fix the ta'],
  ['wilk relx', 'wilk relx'],
];
const SHELLS = {
  bash: [['bash', '--norc'], 'eval "$(wilk completion bash)"'],
  zsh: [['zsh', '-f'], 'autoload compinit; compinit -u -D; source <(wilk completion zsh)'],
  fish: [['fish', '--no-config'], 'set fish_autosuggestion_enabled 0; wilk completion fish | source'],
};

async function installed() {
  const wilk = await project({
    files: { 'TODO.md': '', '../bin/wilk': `#!/bin/sh\nexec '${WILK.join("' '")}' "$@"\n` },
  });
  fs.chmodSync(wilk.path('../bin/wilk'), 0o755);
  wilk.env.PATH = `${wilk.path('../bin')}:${wilk.env.PATH}`;
  saveSession(wilk, '3fa85f6457', { title: 'say $(touch injected)' });
  return wilk;
}

describe.each(Object.entries(SHELLS))('%s', (shell, [argv, setUp]) => {
  test.skipIf(lacks(shell) || lacks('tmux'))(
    'completes commands, flags, values, sessions and files at a real prompt',
    async () => {
      const wilk = await installed();
      const terminal = wilk.open([], { argv: argv as string[], columns: 200 });
      terminal.enter(`${setUp as string}; echo rea''dy`);
      await terminal.see(/^ready/m);
      for (const [typed, completed] of COMPLETIONS) {
        terminal.type(typed);
        terminal.press('Tab');
        terminal.type('%');
        await terminal.see(new RegExp(`${completed} ?%$`, 'm'));
        terminal.press('C-u', 'C-l');
      }
      expect(wilk.has('injected')).toBe(false);
    },
  );
});

test.skipIf(lacks('fish'))('a session is offered with its title', async () => {
  const { env, cwd } = await installed();
  const line = 'wilk completion fish | source; complete -C "wilk attach 3"';
  expect(execFileSync('fish', ['--no-config', '-c', line], { env, cwd, encoding: 'utf8' })).toBe(
    '3fa85f6457\tsay $(touch injected)\n',
  );
});

test('another shell is wrong usage', async () => {
  expect(await (await project()).run(['completion', 'tcsh'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bash, zsh or fish'),
  });
});
