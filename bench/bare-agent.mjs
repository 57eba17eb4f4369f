// The least that a run of calls can cost: ask the model, put the command on the disk, run it, and tell the model.
// It has no policy, no viewer and no compaction: at about the size at which Wilk compacts, it starts afresh.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fdatasyncSync, openSync, writeSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

const CALLS_IN_A_WINDOW = 500;
const prompt = { role: 'user', content: 'x'.repeat(5000) };
const journal = openSync('journal', 'a');
const start = performance.now();

for (let made = 0, messages = []; made < Number(process.argv[2]); made++) {
  if (made % CALLS_IN_A_WINDOW === 0) messages = [prompt];
  const asking = request(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: 'POST' });
  const reply = await text((await once(asking.end(JSON.stringify({ messages })), 'response'))[0]);
  const [call] = JSON.parse(/^data: (.*)/.exec(reply)[1]).choices[0].delta.tool_calls;
  writeSync(journal, reply);
  fdatasyncSync(journal);
  const shell = spawn('bash', ['-c', JSON.parse(call.function.arguments).command]);
  const [output] = await Promise.all([text(shell.stdout), once(shell, 'close')]);
  messages.push({ role: 'assistant', tool_calls: [call] }, { role: 'tool', tool_call_id: call.id, content: output });
}
console.log((performance.now() - start) / 1000);
