import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { describe, expect, onTestFinished, test } from 'vitest';
import { diffContent } from '../../src/acp-server/calls.ts';
import { delta, events } from '../support/frames.ts';
import { refuse, say, sh, use } from '../support/model.ts';
import { WILK, project } from '../support/project.ts';
import { until } from '../support/until.ts';

/** `choose` names the kind of option to answer with. Without one, a request stays open. */
async function editorOf(wilk, choose: (request) => string | undefined = () => 'allow_once', flags: string[] = []) {
  const child = spawn(WILK[0], [WILK[1], '--acp', ...flags], {
    cwd: wilk.home,
    env: wilk.env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  const [updates, requests] = [[], []] as ReturnType<typeof JSON.parse>[][];
  const { agent } = acp
    .client()
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', async ({ params, signal }) => {
      requests.push(params);
      const option = params.options.find(({ kind }) => kind === choose(params));
      if (option) return { outcome: { outcome: 'selected', optionId: option.optionId } };
      await once(signal, 'abort');
      return { outcome: { outcome: 'cancelled' } };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request('initialize', { protocolVersion: 1 });
  const place = { cwd: wilk.cwd, mcpServers: [] };
  const all = (kind: string) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  return {
    agent,
    place,
    requests,
    all,
    text: (kind = 'agent_message_chunk') =>
      all(kind)
        .map(({ content }) => content.text)
        .join(''),
    open: async () => (await agent.request('session/new', place)).sessionId,
    prompt: (sessionId: string, text: string, ...more) =>
      agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }, ...more] }),
    leave: () => (child.stdin.end(), once(child, 'exit')),
  };
}

describe('wilk --acp', () => {
  test('gives an editor text, diffs, questions and the plan with its marks, and all of it again on a load', async () => {
    const tasks = [{ title: 'Task', steps: [{ description: 'Write a', check: 'test -f a' }] }];
    const script = [
      { text: 'Planning.', ...use('plan', { action: 'create', tasks }) },
      use('file_write', { path: 'a', content: 'one\n' }),
      use('plan', { action: 'complete_step', stepId: '1.1' }),
      sh('rm -rf a'),
      say('Finished.'),
    ];
    const wilk = await project({ script, files: { 'notes.md': 'A secret plan' } });
    const editor = await editorOf(wilk, ({ toolCall }) =>
      toolCall.title.startsWith('rm') ? 'reject_once' : 'allow_once',
    );
    const sessionId = await editor.open();
    const link = { type: 'resource_link', name: 'notes.md', uri: `file://${wilk.path('notes.md')}` };
    expect(await editor.prompt(sessionId, 'follow', link)).toEqual({ stopReason: 'end_turn' });
    expect(JSON.stringify(wilk.model.requests[0])).toContain('A secret plan');
    const diff = { type: 'diff', path: wilk.path('a'), oldText: null, newText: 'one\n' };
    expect(editor.requests.map(({ toolCall }) => toolCall.title)).toEqual(['Write(a)', 'test -f a', 'rm -rf a']);
    expect(editor.requests[0].toolCall.content).toContainEqual(diff);
    expect(await editor.leave()).toEqual([0, null]);

    const later = await editorOf(wilk);
    await later.agent.request('session/load', { sessionId, ...later.place });
    for (const each of [editor, later]) {
      expect(each.text()).toMatch(/^Planning\.[^]*Finished\.$/);
      expect(each.all('tool_call_update')).toContainEqual(
        expect.objectContaining({ status: 'completed', content: [diff] }),
      );
      expect(each.all('plan').at(-1).entries).toMatchObject([
        { content: '✓✓ (red → green) 1.1 Write a', status: 'completed' },
      ]);
    }
    expect([editor, later].map((each) => each.text('user_message_chunk'))).toEqual(['', 'follow @notes.md']);
    expect((await later.agent.request('session/list', { cwd: wilk.cwd })).sessions).toMatchObject([{ sessionId }]);
  });

  test('lets a question be answered elsewhere, and a turn be cancelled', async () => {
    const wilk = await project({ script: [sh('touch a'), sh('touch b')] });
    const editor = await editorOf(wilk, () => undefined);
    const sessionId = await editor.open();
    const turn = editor.prompt(sessionId, 'go');
    await until(() => editor.requests.length === 1);
    await wilk.ok(['tasks', 'approve', sessionId]);
    await until(() => editor.requests.length === 2);
    await editor.agent.notify('session/cancel', { sessionId });
    expect([await turn, wilk.has('a'), wilk.has('b')]).toEqual([{ stopReason: 'cancelled' }, true, false]);
  });

  test('says what is wrong', async () => {
    const wilk = await project({ script: [refuse(401, { error: { message: 'Bad key' } })] });
    const editor = await editorOf(wilk);
    await expect(editor.prompt(await editor.open(), 'go')).rejects.toThrow(/refused the key/);
    await expect(editor.prompt('none', 'go')).rejects.toMatchObject({ code: -32002 });
    await expect(editor.agent.request('session/load', { sessionId: '../x', ...editor.place })).rejects.toMatchObject({
      code: -32002,
    });
    await expect(editor.agent.request('session/new', { cwd: 'here', mcpServers: [] })).rejects.toThrow(/absolute path/);
  });
});

test("a diff's hunks become fragments", () => {
  const diff = 'a\n@@ -1,2 +1,2 @@\n same\n-old\n\\ No newline at end of file\n+new\nb (new file)\n@@ -0,0 +1,1 @@\n+x';
  expect(diffContent(diff, '/p')).toEqual([
    { type: 'diff', path: '/p/a', oldText: 'same\nold', newText: 'same\nnew\n' },
    { type: 'diff', path: '/p/b', oldText: null, newText: 'x\n' },
  ]);
});

test('an editor is told the true reason why a turn stopped', async () => {
  const ended = (reason: string) => events(delta({ content: 'So' }, reason));
  const cuts = Array.from({ length: 4 }, () => ended('length'));
  const searches = [1, 2, 3, 4].map((number) => use('file_search', { pattern: `${number}` }));
  const wilk = await project({ script: [ended('content_filter'), ...cuts, ...searches] });
  const editor = await editorOf(wilk, undefined, ['--max-steps', '4']);
  const sessionId = await editor.open();
  for (const stopReason of ['refusal', 'max_tokens', 'max_turn_requests', 'end_turn'])
    expect(await editor.prompt(sessionId, 'go')).toEqual({ stopReason });
});
