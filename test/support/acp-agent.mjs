// An agent that plays a script over the Agent Client Protocol. See acp.ts.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const { turns, offers, modes, replies = {} } = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const log = process.argv[3];
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const waiting = new Map();
let serial = 0;
let cancel = () => {};

function request(method, params) {
  const id = `request-${++serial}`;
  send({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

async function play(sessionId, action) {
  const held = [];
  const update = (fields) =>
    (action.reportsLate ? held.push.bind(held) : send)({
      method: 'session/update',
      params: { sessionId, update: fields },
    });
  const { say, ask, run, call, options = ['allow_always', 'allow_once', 'reject_once'] } = action;
  if (say) update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: say } });
  if (action.update) update(action.update);
  if (action.print) process.stdout.write(action.print.repeat(action.times ?? 1));
  if (action.request) await request(action.request, { sessionId });
  if (action.hang) await new Promise((resolve) => (cancel = action.hang === 'deaf' ? cancel : resolve));
  if (action.exit) process.stderr.write('Error: out of cheese\n', () => process.exit(action.exit));
  if (action.exit) await new Promise(() => {});
  const command = ask ?? run;
  if (command === undefined && !call) return;

  const toolCallId = `call-${++serial}`;
  const more = (fields) => update({ sessionUpdate: 'tool_call_update', toolCallId, ...fields });
  update({ sessionUpdate: 'tool_call', toolCallId, title: 'Tool', kind: call?.kind ?? 'execute', rawInput: {} });
  more(call ?? { title: command, rawInput: { command } });
  if (ask !== undefined) {
    const offered = options.map((kind) => ({ optionId: `id-${kind}`, name: kind, kind }));
    const { result } = await request('session/request_permission', {
      sessionId,
      toolCall: { toolCallId },
      options: offered,
    });
    if (!result.outcome.optionId?.includes('allow')) return more({ status: 'failed' });
  }
  more({ status: 'in_progress' });
  let exitCode = 0;
  if (command && !action.pretends) {
    const child = spawn('sh', ['-c', command], { detached: true });
    child.stdout.on('data', (data) => more({ _meta: { terminal_output: { data: String(data) } } }));
    [exitCode] = await Promise.race([once(child, 'close'), new Promise((resolve) => (cancel = () => resolve([130])))]);
  }
  if (action.end !== null) more(action.end ?? { status: exitCode ? 'failed' : 'completed', rawOutput: { exitCode } });
  held.forEach(send);
}

const METHODS = {
  initialize: () => ({ result: { protocolVersion: 1, ...offers } }),
  'session/new': () => ({ result: { sessionId: `session-${process.pid}`, modes } }),
  async 'session/prompt'({ sessionId }) {
    const number = fs.readFileSync(log, 'utf8').split('"session/prompt"').length - 2;
    const actions = turns[number] ?? [];
    for (const action of actions) {
      const lacks = action.needs && spawnSync('sh', ['-c', action.needs]).status;
      if (lacks) return { error: { code: -32603, message: action.error } };
      await play(sessionId, action);
    }
    return actions.at(-1)?.reply ?? { result: { stopReason: 'end_turn' } };
  },
  'session/cancel': () => cancel(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  fs.appendFileSync(log, `${JSON.stringify({ ...message, pid: process.pid, cwd: process.cwd() })}\n`);
  if (!method) waiting.get(id)(message);
  else if (replies[method] !== null)
    void Promise.resolve(replies[method] ?? METHODS[method]?.(params)).then(
      (reply = { result: { modes } }) => id !== undefined && send({ id, ...reply }),
    );
}
