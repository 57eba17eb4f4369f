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
import { messageOf } from '../../text/errors.ts';
import { formatDuration } from '../../text/format.ts';
import { parseJson } from '../../text/json.ts';
import { sanitise } from '../../text/sanitise.ts';
import { didYouMean } from '../../text/suggest.ts';
import { fault, fine, warning, type Diagnosis, type Finding } from './finding.ts';

const TOOL: ToolSpec = {
  name: 'shell_exec',
  description: 'Run a bash command.',
  parameters: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
};
const OTHER_MODEL = 'For real work, choose a model that is trained to use tools.';

/** Has the model make a call and take its result. The result is made up: nothing runs. */
async function roundTrip(model: Model): Promise<Diagnosis> {
  const messages: Message[] = [{ role: 'user', text: 'Run "echo hello" with shell_exec, then say what it printed.' }];
  const ask = (): Promise<Completion> =>
    model.ask({
      prompt: (hasTools) => ({ system: 'You are a coding agent.', messages, tools: hasTools ? [TOOL] : [] }),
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

/** An error if the server can be reached, but gives no list. The round trip then shows whether it works. */
async function listModels(server: Server, isModelNamed: boolean): Promise<ListedModel[] | ModelError> {
  try {
    return await fetchModels(server);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    if (isModelNamed && error.kind !== 'unreachable' && error.kind !== 'certificate') return error;
    throw new Error(explain(error, server).join(' '));
  }
}

const API_NAMES = { chat: 'chat completions', responses: 'Responses API', anthropic: 'Messages API' };

function describeServer({ address, key, keyName, proxy }: Server, api: Server['api']): string {
  const parts = [address, API_NAMES[api], key ? `key in ${keyName}` : 'no key'];
  return [...parts, ...(proxy ? [`through ${proxy.host}`] : [])].join(', ');
}

function checkWindow(set: number | undefined, found?: { tokens: number; source: string }): Diagnosis {
  const window = set ?? found?.tokens;
  if (!window)
    return warning("The server doesn't say how large its window is. Set context_window, to compact before it fills.");
  if (found && window > found.tokens)
    return warning(`context_window is ${window}, but ${found.source} has ${found.tokens}. Unset it, or lower it.`);
  if (window < SMALL_WINDOW)
    return warning(`${window} tokens will fill after a few files. Give the server 32768 or more.`);
  return fine(`${window} tokens, from ${set ? 'context_window' : found?.source}`);
}

/** A result for each of `TOPICS` in turn. It throws at the first fault, since the later checks depend on the earlier. */
async function* results(invocation: Invocation): AsyncGenerator<Diagnosis> {
  const { model: named, context_window: window, reasoning_effort: effort } = invocation.settings;
  const server = serverOf(invocation);
  const listing = await listModels(server, named !== undefined);
  const models = listing instanceof ModelError ? undefined : listing;
  const names = models?.map(({ name }) => name) ?? [];
  // A list can be missing, closed to this key, or of other names than the server takes: only a request settles it.
  const early = named && !findModel(models ?? [], named) ? new Model(server, named, { effort, window }) : undefined;
  const trip = early && (await roundTrip(early).catch((error: unknown) => new Error(messageOf(error))));

  if (!models && trip instanceof Error) throw trip;
  yield fine(describeServer(server, early?.api ?? server.api));
  const model = early ?? new Model(server, named ?? onlyModel(server, names), { effort, window });
  if (trip instanceof Error) throw trip;
  const doubt = `${model.name} answers, but is not in the server's list.${didYouMean(model.name, names)}`;
  yield early && models ? warning(doubt) : fine(model.name);
  yield trip ?? (await roundTrip(model));
  yield checkWindow(window, await model.facts.window());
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
