import { describe, test } from 'vitest';
import { gate } from '../support/gate.ts';
import { say, sh, use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

describe.skipIf(lacks('tmux'))('in the dashboard', () => {
  test('agents work side by side, one asks, one is stopped alone, and attach and replay show the same', async () => {
    const wilk = await project({
      script({ messages }) {
        const [{ content: system }] = messages;
        if (system.startsWith('You are a researcher')) return { pieces: ['Reading', gate().wait] };
        if (!system.startsWith('You are a security')) return say('Synthesised.');
        return messages.length === 2 ? sh('echo audit') : say('No holes.');
      },
    });
    const screen = wilk.open(['@security-expert', '@researcher', 'audit this']);
    await screen.see(/⋯ Agent\(researcher\)/, /security-expert asks/, '$ echo audit');
    const second = wilk.open(['attach']);
    await second.see(/⋯ Agent\(researcher\)/, 'Execute this command?');
    screen.enter('y');
    await screen.see(/✓ Agent\(security-expert\).*tokens/);
    screen.press('Up', 'C-x');
    const ending = [/■ Agent\(researcher\)/, /✓ Synthesis.*From 1 of 2 agents/, 'Synthesised.'];
    for (const viewer of [screen, second]) await viewer.see(...ending);
    await wilk.open(['tasks', 'replay', 'last', '--speed', '100']).see(...ending);
  });

  test('the menu takes arrows, and a custom prompt', async () => {
    const ask = (question: string) => use('ask_user', { question, options: ['Show the report', 'Fix them'] });
    const wilk = await project({
      script: ({ messages }, number) => [ask('What next?'), ask('And then?')][number] ?? say(messages.at(-1).content),
    });
    const screen = wilk.open(['go']);
    await screen.see(/What would you like to do\?[^]*1\. Custom prompt[^]*3\. Fix them/);
    screen.press('Down', 'Down', 'Enter');
    await screen.see(/✓ Ask\("What next\?"\) +Fix them/, /And then\?[^]*1\. Custom prompt/);
    screen.enter('1');
    screen.enter('Only the first');
    await screen.see('The user answered: Only the first');
  });
});
