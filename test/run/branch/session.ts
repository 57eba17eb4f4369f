import { reportOf } from '../../../src/report/report.ts';
import { commitAll } from '../../support/git.ts';
import { say, sh, type Reply } from '../../support/model.ts';
import { plan, planSession } from '../session.ts';

/** A numbered plan. Each step is its text, and then the lines under it. */
export const numbered = (tasks: Record<string, string[][]>) =>
  Object.entries(tasks)
    .flatMap(([title, steps], index) => [
      `${index + 1}. ${title}`,
      ...steps.flatMap(([text, ...lines]) => [`   - [ ] ${text}`, ...lines.map((line) => `     ${line}`)]),
    ])
    .join('\n') + '\n';

/** A step for a model, and the same done by a command. */
export const make = (name: string, ...lines: string[]) => [`Make ${name}`, `check: test -f ${name}`, ...lines];
export const touch = (name: string, ...lines: string[]) => make(name, `run: touch ${name}`, ...lines);

export const stepGiven = ({ messages }) => [...JSON.stringify(messages).matchAll(/Do step ([\d.]+) now/g)].at(-1)?.[1];

/** For each step, what the model does at each try: a command that it then claims, or a reply. The last one repeats. */
export function worker(work: Record<string, (string | Reply)[]>) {
  const tries = new Map<string, number>();
  return (request) => {
    const id = stepGiven(request);
    const [before, last] = request.messages.slice(-2);
    if (last.role === 'tool' && before.tool_calls?.[0].function.name === 'shell_exec')
      return plan('complete_step', { reason: `Note of ${id}.` });
    if (!work[id] || /Noted|last try/.test(last.content)) return say('That is why.');
    tries.set(id, (tries.get(id) ?? -1) + 1);
    const next = work[id][tries.get(id)] ?? work[id].at(-1);
    return typeof next === 'string' ? sh(next) : next;
  };
}

/** A session in a repository that has the plan and `files` committed. Runs are unattended and unconfined by default. */
export async function branchSession(markdown: string, { files = {}, ...options } = {}) {
  const session = await planSession({ markdown, ...options });
  for (const [path, text] of Object.entries(files)) session.write(path, text);
  const git = commitAll(session.cwd);
  const begin = (more = {}) =>
    session.send({ type: 'run_plan', path: session.path(), save: true, unattended: true, ...more });
  const lines = (...args: string[]) =>
    git(...args)
      .split('\n')
      .filter(Boolean);
  return {
    ...session,
    git,
    begin,
    async night(more = {}) {
      const reply = await begin(more);
      if (!reply.ok) throw new Error(reply.text);
      await session.engine.idle();
      return session.state.turn;
    },
    landed: () => lines('log', '--reverse', '--format=%(trailers:key=Wilk-Step,valueonly)', 'main..wilk/plan'),
    filesOn: (ref = 'wilk/plan') => lines('ls-tree', '-r', '--name-only', ref),
    reported: (id: string) => reportOf(session.state).steps.find((step) => step.id === id),
    report: () => reportOf(session.state),
  };
}
