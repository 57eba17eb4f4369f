import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { DONE, frame } from './frames.ts';

export interface Reply {
  text?: string;
  /** Sent a piece at a time, in place of `text`. A function among them is awaited, which holds the stream there. */
  pieces?: (string | (() => unknown))[];
  reasoning?: string;
  calls?: [name: string, args: unknown][];
  /** Takes over the HTTP response. */
  raw?: (response, request) => unknown;
}
export type Script = Reply[] | ((request, number: number) => Reply | Promise<Reply>);

export const say = (text: string): Reply => ({ text });
export const use = (name: string, args: unknown): Reply => ({ calls: [[name, args]] });
export const sh = (command: string): Reply => use('shell_exec', { command });
export const refuse = (status: number, body: unknown, headers = {}): Reply => ({
  raw: (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body)),
});

/** Why a strict server would refuse this history. */
function historyFault(messages) {
  let owed: string[] = [];
  for (const { role, tool_call_id: answered, tool_calls: calls = [] } of messages) {
    if (role === 'tool' && !owed.includes(answered)) return `result ${answered} answers no call`;
    if (role !== 'tool' && owed.length) break;
    owed = role === 'tool' ? owed.filter((id) => id !== answered) : calls.map(({ id }) => id);
  }
  return owed.length ? `calls ${owed.join()} have no result` : undefined;
}

async function stream(response, { text, pieces = text ? [text] : [], reasoning, calls = [] }: Reply, request, number) {
  const send = (chunk) => response.write(frame(chunk));
  const delta = (fields, finish_reason?: string) => send({ choices: [{ index: 0, delta: fields, finish_reason }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (reasoning) delta({ reasoning_content: reasoning });
  for (const piece of pieces) await (typeof piece === 'string' ? delta({ content: piece }) : piece());
  calls.forEach(([name, args], index) => {
    const call = { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) };
    delta({ tool_calls: [{ index, id: `c${number}-${index}`, type: 'function', function: call }] });
  });
  delta({}, calls.length ? 'tool_calls' : 'stop');
  send({ choices: [], usage: { prompt_tokens: Math.ceil(JSON.stringify(request).length / 4), completion_tokens: 20 } });
  response.end(frame(DONE));
}

/** A chat-completions server on loopback that follows a script. */
export async function scriptedModel(script: Script) {
  const requests = [] as ReturnType<typeof JSON.parse>[];
  const faults: string[] = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.url!.endsWith('/models'))
      return refuse(200, { data: [{ id: 'test-model' }] }).raw!(response, undefined);
    const request = incoming.method === 'POST' ? await json(incoming).catch(() => undefined) : undefined;
    if (!request) return refuse(404, { error: { message: 'not found' } }).raw!(response, undefined);
    const number = requests.push(request) - 1;
    const fault = historyFault(requests[number].messages ?? []);
    if (fault) faults.push(fault);
    const scripted = Array.isArray(script) ? script[number] : await script(request, number);
    const reply = fault ? refuse(400, { error: { message: fault } }) : (scripted ?? say('Nothing more.'));
    return reply.raw ? reply.raw(response, request) : stream(response, reply, request, number);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}/v1`,
    requests,
    faults,
    /** The newest request's conversation, as one text. */
    heard: () =>
      requests
        .at(-1)
        .messages.slice(1)
        .map(({ content }) => content)
        .join('\n'),
    /** The newest request's tool results. */
    results: (): string[] =>
      requests
        .at(-1)
        .messages.filter(({ role }) => role === 'tool')
        .map(({ content }) => content),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
