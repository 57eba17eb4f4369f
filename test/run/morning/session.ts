import fs from 'node:fs';
import { commitAll } from '../../support/git.ts';
import { plan } from '../session.ts';
import { branchSession, worker } from '../branch/session.ts';

export const blocked = (stepId: string, reason: string) => plan('update_task', { stepId, status: 'BLOCKED', reason });

/** A session whose night has ended. `next` gives its workers other work, and returns what they are told from then on. */
export async function afterNight(markdown: string, work = {}, options = {}) {
  let [script, heard] = [worker(work), []];
  const session = await branchSession(markdown, {
    ...options,
    script: (request) => (heard.push(JSON.stringify(request.messages)), script(request)),
  });
  const ended = async (intent) => {
    const reply = await session.send(intent);
    if (!reply.ok) throw new Error(reply.text);
    await session.engine.idle();
    return session.state.turn;
  };
  await session.night();
  return {
    ...session,
    next(more) {
      [script, heard] = [worker(more), []];
      return heard;
    },
    answerWith: (replies) => (script = () => replies.shift()),
    reply: (step, words) => ended({ type: 'reply', replies: [{ step, words }] }),
    request: (words) => ended({ type: 'reply', replies: [{ words }] }),
    accept: (step) => ended({ type: 'reply', replies: [{ step, accept: true }] }),
    land: () => ended({ type: 'land', apply: true }),
    undo: (toStep?) => ended({ type: 'undo', apply: true, toStep }),
    preview: () => session.send({ type: 'land', apply: false }),
    /** Commits these files where the user is. Null deletes one. */
    commit(files, message = 'Mine') {
      for (const [path, text] of Object.entries(files))
        if (text === null) fs.rmSync(session.path(path));
        else session.write(path, text);
      commitAll(session.cwd, message);
    },
    log: (format = '%s', ref = 'main') =>
      session.git('log', '--reverse', `--format=${format}`, ref).split('\n').filter(Boolean),
    branches: () => session.git('branch', '--format=%(refname:short)').split('\n'),
    notices: () => session.events.flatMap(({ type, text }) => (type === 'notice' ? text : [])).join('\n'),
  };
}

export const SUM = {
  'add.sh': 'echo $(($1 - $2))\n',
  'test/add.test.sh': '[ $(sh add.sh 2 3) = 5 ]\n',
};
export const SUM_STEP = ['Fix add', 'check: sh test/add.test.sh'];
export const WEAKEN = "echo '[ $(sh add.sh 2 3) = -1 ]' > test/add.test.sh";
export const trailer = (name: string) => `%(trailers:key=Wilk-${name},valueonly)`;
