import { portableId } from '../../llm/history.ts';
import type { Model } from '../../llm/model.ts';
import type { Completion, ToolSpec } from '../../llm/transport.ts';
import type { Message } from '../../protocol/messages.ts';
import { formatDuration } from '../../text/format.ts';
import { parseJson } from '../../text/json.ts';
import { sanitise } from '../../text/sanitise.ts';
import { fine, warning, type Result } from './finding.ts';

const TOOL: ToolSpec = {
  name: 'shell_exec',
  description: 'Run a bash command.',
  parameters: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
};
const OTHER_MODEL = 'For real work, choose a model that is trained to use tools.';

/** Has the model make a call and take its result. The result is made up: nothing runs. */
export async function roundTrip(model: Model, effort: string | undefined): Promise<Result> {
  const messages: Message[] = [{ role: 'user', text: 'Run "echo hello" with shell_exec, then say what it printed.' }];
  const ask = (): Promise<Completion> =>
    model.ask({
      prompt: (hasTools) => ({ system: 'You are a coding agent.', messages, tools: hasTools ? [TOOL] : [] }),
      effort,
      signal: new AbortController().signal,
      onTry: (retry) => retry && process.stderr.write(`${sanitise(retry.reason)} Trying again.\n`),
      onDelta() {},
    });

  const start = Date.now();
  const { text, calls, providerData } = await ask();
  if (!model.hasTools) return warning(`${model.name} has no tools, so it works through "run:" lines. ${OTHER_MODEL}`);
  if (!calls.length || calls.some((call) => parseJson(call.arguments) === undefined))
    return warning(`${model.name} answered, but made no proper call. ${OTHER_MODEL} llama-server needs --jinja.`);

  const made = calls.map((call, index) => ({ ...call, id: call.id || portableId(`${index}`) }));
  messages.push(
    {
      role: 'assistant',
      text,
      calls: made,
      providerData: providerData && { server: model.origin, fields: providerData },
    },
    ...made.map(({ id }): Message => ({ role: 'tool', callId: id, text: 'hello' })),
  );
  await ask();
  return fine(`a call and its result took ${formatDuration(Date.now() - start)}`);
}
