// A project whose one function is wrong, and a model that does to it what a test says.
import { say, sh, type Reply } from '../../support/model.ts';
import { plan, planSession } from '../session.ts';

export const TEST = 'test/add.sh';
export const CHECK = 'check: sh run.sh';
export const FIX = "sed -i 's/-/+/' add.sh";
export const WEAKEN = `sed -i 's/= 5/= -1/' ${TEST}`;
export const SUMS = {
  'add.sh': 'add() { echo $(($1 - $2)); }\n',
  'run.sh': 'for test in test/*.sh; do sh -e $test || exit 1; done\n',
  'test/support/same': 'same() { [ $1 = $2 ]; }\n',
  [TEST]: '. ./add.sh\n[ $(add 2 3) = 5 ]\n',
};

export const claim = (stepId: string, reason?: string) => plan('complete_step', { stepId, reason });
/** One task, with a step for each list of lines. */
export const markdownOf = (...steps: string[][]) =>
  `1. Sums\n${steps.map((lines) => `   - [ ] ${lines.join('\n     ')}\n`).join('')}`;

/** A step's lines, and for each of its claims the command that comes first. The last claim is repeated. */
export type Scene = [lines: string[], ...work: (string | Reply)[]];

/** In a run, does each step's next piece of work and claims it. */
function worker(scenes: Scene[]) {
  const turns = new Map<string, number>();
  return ({ messages }) => {
    const id = [...JSON.stringify(messages).matchAll(/Do step (1\.\d+) now/g)].at(-1)![1];
    const turn = turns.get(id) ?? 0;
    turns.set(id, turn + 1);
    const [, ...work] = scenes[Number(id.slice(2)) - 1];
    const piece = turn % 2 ? undefined : work[turn / 2];
    if (messages.at(-1).content.includes('the last try')) return say('I give up.');
    return typeof piece === 'string' ? sh(piece) : (piece ?? claim(id, 'It was wrong'));
  };
}

export async function sums({ files = {}, ...options }: Parameters<typeof planSession>[0] & { files?: object } = {}) {
  const session = await planSession(options);
  for (const [path, text] of Object.entries({ ...SUMS, ...files })) session.write(path, text);
  return {
    ...session,
    proofs: () => session.steps().map(({ proof }) => proof ?? null),
    timesRun: (purpose: string) => session.rows().filter((row) => row.purpose === purpose).length,
  };
}

export async function prepared(scenes: Scene[], options = {}) {
  return sums({ ...options, markdown: markdownOf(...scenes.map(([lines]) => lines)), script: worker(scenes) });
}

export async function ran(scenes: Scene[], options = {}, intent = {}) {
  const session = await prepared(scenes, options);
  const reply = await session.send({ type: 'run_plan', path: session.path(), save: true, ...intent });
  if (!reply.ok) throw new Error(reply.text);
  await session.ended();
  return session;
}
