import { describe, expect, onTestFinished, test } from 'vitest';
import { withoutOwnKeys } from '../../src/config/keys.ts';
import { withProfile } from '../../src/config/profiles.ts';
import { DEFAULTS } from '../../src/config/settings.ts';
import { formatPlan, parsePlan } from '../../src/plan/index.ts';
import { say, scriptedModel, use } from '../support/model.ts';
import { project } from '../support/project.ts';
import { plan, planSession } from './session.ts';

const price = { input: 1, output: 2 };
const claim = ({ messages }) =>
  plan('complete_step', { stepId: [...JSON.stringify(messages).matchAll(/Do step ([\d.]+) now/g)].at(-1)[1] });

async function otherServer(script = []) {
  const server = await scriptedModel(script);
  onTestFinished(() => server.close());
  return server;
}

describe('a profile', () => {
  const base = {
    ...DEFAULTS,
    base_url: 'http://a.test/v1',
    model: 'a',
    context_window: 4096,
    reasoning_effort: 'low',
    price,
  };
  const chosen = (profile) => withProfile({ ...base, profiles: { it: profile }, profile: 'it' });

  test('with a server of its own takes nothing from the other settings', () => {
    const none = { model: undefined, context_window: undefined, reasoning_effort: undefined, price: undefined };
    expect(chosen({ base_url: 'http://b.test' })).toMatchObject({ ...none, api_key_env: 'WILK_API_KEY' });
    expect(chosen({ base_url: 'https://api.anthropic.com' }).api_key_env).toBe('ANTHROPIC_API_KEY');
  });

  test("without one keeps the server, but not another model's window and price", () => {
    expect(chosen({ reasoning_effort: 'high' })).toMatchObject({ model: 'a', context_window: 4096, price });
    expect(chosen({ model: 'b' })).toMatchObject({
      base_url: base.base_url,
      context_window: undefined,
      price: undefined,
    });
  });

  test("keeps its key from the model's commands, also while it is not in use", () => {
    const settings = withProfile({ ...base, profiles: { it: { api_key_env: 'MINE' } } });
    expect(withoutOwnKeys({ settings, env: { MINE: 'a-long-secret-value', PATH: '/bin' } })).toEqual({ PATH: '/bin' });
  });

  test('is chosen by a flag or by /model, and an unknown name says so', async () => {
    const other = await otherServer();
    const wilk = await project({
      script: [],
      settings: { profiles: { strong: { base_url: other.url, model: 'big' } } },
    });
    await wilk.ok(['--profile', 'strong', '--model', 'bigger', 'go']);
    const { stdout, stderr } = await wilk.run([], '/model strong\none\n/model default\ntwo\n/model test-modle\n');
    expect([other.requests.map(({ model }) => model), wilk.model.requests.length]).toEqual([['bigger', 'big'], 1]);
    expect(stdout + stderr).toMatch(/no model "test-modle".*Did you mean test-model\?/);
    expect(await wilk.run(['--profile', 'strnog', 'go'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean strong?'),
    });
  });
});

describe('model: in a plan', () => {
  const markdown = `## One
model: strong

- [ ] Inherits
- [ ] Names a listed model
  model: \`test-model\`
- [ ] Has a note
  - Model: User

## Two

- [ ] Slips
  model: strnog
- [ ] In capitals
  - **Model:** strong
`;

  async function withStrong(caps = {}) {
    const strong = await otherServer(claim);
    const wilk = await planSession({ markdown, script: claim, settings: { model: 'usual', price } });
    const settings = withProfile({
      ...wilk.engine.invocation.settings,
      profiles: { strong: { base_url: strong.url, model: 'big' } },
    });
    wilk.engine.configure({ ...wilk.engine.invocation, settings, ...caps });
    return wilk;
  }

  test('gives a step to a profile or a listed model, and is otherwise a note', async () => {
    const wilk = await withStrong();
    await wilk.run();
    expect((await wilk.ended()).status).toBe('completed');
    const asked = wilk.events.filter(({ type }) => type === 'usage').map(({ model }) => model);
    expect(asked).toEqual(['big', 'test-model', 'big', 'usual', 'big']);
    expect(wilk.notices.filter((text) => text.includes('note'))).toEqual([
      '"model: strnog" names no profile or listed model, so it is read as a note. Did you mean strong?',
    ]);
    expect(wilk.steps()[2].notes).toEqual(['Model: User']);
  });

  test('holds for the agents that the step delegates to, also where the session has no model', async () => {
    const delegates = use('delegate', { agent: 'code-analyzer', prompt: 'Look.' });
    const strong = await otherServer([delegates, say('Seen.'), plan('complete_step', { stepId: '1.1' })]);
    const wilk = await planSession({ markdown: '- [ ] Work\n  model: strong\n' });
    const profiles = { strong: { base_url: strong.url } };
    wilk.engine.changeSettings(withProfile({ ...wilk.engine.invocation.settings, profiles }));
    await wilk.run();
    expect([(await wilk.ended()).status, strong.requests.length]).toEqual(['completed', 3]);
  });

  test('needs a price for --max-cost before anything starts', async () => {
    const reply = await (await withStrong({ maxCost: 1 })).run();
    expect(reply).toMatchObject({ ok: false, usage: true, text: expect.stringContaining('price of big') });
  });

  test('survives being written out', () => {
    const values = (text) =>
      parsePlan(text).tasks.flatMap(({ steps }) => steps.map(({ choices }) => choices.map(({ value }) => value)));
    expect(values(formatPlan(parsePlan(markdown)))).toEqual(values(markdown));
  });
});
