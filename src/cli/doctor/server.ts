import { setTimeout as sleep } from 'node:timers/promises';
import { explain } from '../../llm/explain.ts';
import { ModelError } from '../../llm/errors.ts';
import { portableId } from '../../llm/history.ts';
import { fetchModels, findModel, onlyModel, type ListedModel } from '../../llm/listing.ts';
import { Model } from '../../llm/model.ts';
import { serverOf, type Server } from '../../llm/server.ts';
import type { Completion, ToolSpec } from '../../llm/transport.ts';
import type { Invocation } from '../../protocol/intents.ts';
import type { Message } from '../../protocol/messages.ts';
import { formatDuration } from '../../text/format.ts';
import { parseJson } from '../../text/json.ts';
import { sanitise } from '../../text/sanitise.ts';
import { fault, fine, warning, type Diagnosis, type Finding } from './finding.ts';

const TOOL: ToolSpec = {
  name: 'shell_exec',
  description: 'Run a bash command.',
  parameters: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
};
const OTHER_MODEL = 'For real work, choose a model that is trained to use tools.';

/** Has the model make a call and take its result. The result is made up: nothing runs. */
async function roundTrip(model: Model, effort: string | undefined): Promise<Diagnosis> {
  const messages: Message[] = [{ role: 'user', text: 'Run "echo hello" with shell_exec, then say what it printed.' }];
  const ask = (): Promise<Completion> =>
    model.ask({
      prompt: (hasTools) => ({ system: 'You are a coding agent.', messages, tools: hasTools ? [TOOL] : [] }),
      effort,
      signal: new AbortController().signal,
      onTry() {},
      wait({ reason, at }) {
        process.stderr.write(`${sanitise(reason)} Trying again.\n`);
        return sleep(at - Date.now());
      },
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

const TOPICS = ['server', 'model', 'tools', 'context'];
const SMALL_WINDOW = 16_000;

/** Undefined if the address answers but has no model list. The round trip then shows whether it is a model server. */
async function listModels(server: Server, isModelNamed: boolean): Promise<ListedModel[] | undefined> {
  try {
    return await fetchModels(server);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    if (error.kind === 'address' && isModelNamed) return undefined;
    throw new Error(explain(error, server).join(' '));
  }
}

function describeServer({ address, api, key, keyName, proxy }: Server): string {
  const parts = [address, api === 'chat' ? 'chat completions' : 'Responses API', key ? `key in ${keyName}` : 'no key'];
  return [...parts, ...(proxy ? [`through ${proxy.host}`] : [])].join(', ');
}

function checkWindow(set: number | undefined, listed: number | undefined): Diagnosis {
  const window = set ?? listed;
  if (!window)
    return warning("The server doesn't say how large its window is. Set context_window, to compact before it fills.");
  if (listed && window > listed)
    return warning(`context_window is ${window}, but the server has ${listed}. Unset it, or lower it.`);
  if (window < SMALL_WINDOW)
    return warning(`${window} tokens will fill after a few files. Give the server 32768 or more.`);
  return fine(`${window} tokens, from ${set ? 'context_window' : 'the server'}`);
}

/** A result for each of `TOPICS` in turn. It throws at the first fault, since the later checks depend on the earlier. */
async function* results(invocation: Invocation): AsyncGenerator<Diagnosis> {
  const { model: named, context_window: window, reasoning_effort: effort } = invocation.settings;
  const server = serverOf(invocation);
  const models = await listModels(server, named !== undefined);
  yield models ? fine(describeServer(server)) : warning(`${server.address} lists no models. Check base_url.`);

  const names = models?.map(({ name }) => name) ?? [];
  const name = named ?? onlyModel(server, names);
  const listed = findModel(models ?? [], name);
  if (models && !listed) throw new Error(explain(new ModelError('model', ''), server, name, names).join(' '));
  yield listed ? fine(name) : { verdict: 'unchecked', text: name };

  yield await roundTrip(new Model(server, name), effort);
  yield checkWindow(window, listed?.window);
}

export async function* checkServer(invocation: Invocation): AsyncGenerator<Finding> {
  const left = [...TOPICS];
  const next = (result: Diagnosis): Finding => ({ topic: left.shift() ?? '', ...result });
  try {
    for await (const result of results(invocation)) yield next(result);
  } catch (error) {
    yield next(fault(error));
    while (left.length) yield next({ verdict: 'unchecked', text: 'not checked' });
  }
}
