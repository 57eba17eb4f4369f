import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { Model } from '../../src/llm/model.ts';
import { serverOf } from '../../src/llm/server.ts';
import { scriptedModel, type Reply, type Script } from '../support/model.ts';

export const KEY = 'sk-wire-0123456789';
export const TOOL = { name: 'look', description: 'Look.', parameters: { type: 'object', properties: {} } };

export const serverAt = (url?: string, settings = {}, env: Record<string, string> = { OPENAI_API_KEY: KEY }) =>
  serverOf({ settings: { ...DEFAULTS, base_url: url, ...settings }, env });

/** Asks as an agent would, and keeps what a viewer would be shown. */
export function asker(model: Model) {
  const seen = { text: '', reasoning: '', retries: [] };
  const ask = ({
    messages = [{ role: 'user', text: 'Go.' }],
    onRetry = () => {},
    ...rest
  }: Record<string, never> = {}) =>
    model.ask({
      prompt: (hasTools) => ({ system: 'Be brief.', messages, tools: hasTools ? [TOOL] : [] }),
      signal: new AbortController().signal,
      onTry: () => Object.assign(seen, { text: '', reasoning: '' }),
      wait(retry) {
        seen.retries.push(retry);
        onRetry();
        return sleep(retry.at - Date.now(), undefined, { signal: rest.signal });
      },
      onDelta(text, reasoning) {
        seen.text += text;
        seen.reasoning += reasoning;
      },
      ...rest,
    });
  /** The history that follows `reply`, each of its calls answered. */
  const after = ({ text, calls, providerData }) => [
    { role: 'user', text: 'Go.' },
    { role: 'assistant', text, calls, providerData: providerData && { server: model.origin, fields: providerData } },
    ...calls.map(({ id }) => ({ role: 'tool', callId: id, text: 'Seen.' })),
  ];
  return { model, seen, ask, after };
}

export async function wire(script: Script, settings = {}, name = 'test-model') {
  const server = await scriptedModel(script);
  onTestFinished(() => server.close());
  return { server, ...asker(new Model(serverAt(server.url, settings), name, { effort: settings.reasoning_effort })) };
}

export const replyTo = async (reply: Reply) => (await wire([reply])).ask();
