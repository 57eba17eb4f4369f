import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { commitAll } from './git.ts';
import { project } from './project.ts';

export const ADD = {
  'add.sh': 'add() { echo $(($1 - $2)); }\n',
  'test/add.sh': '. ./add.sh\n[ $(add 2 3) = 5 ]\n',
};
export const ADD_CHECK = 'sh test/add.sh';
export const FIX_ADD = "sed -i 's/-/+/' add.sh";

/** The built program in a repository that has `files`, and then what `prepare` made of them, committed on main. */
export async function repository({ prepare = 'true', ...options } = {}) {
  const wilk = await project({ files: ADD, ...options });
  const env = { ...wilk.env, GIT_AUTHOR_NAME: 'Test', GIT_AUTHOR_EMAIL: 'test@example.com' };
  Object.assign(env, { GIT_COMMITTER_NAME: 'Test', GIT_COMMITTER_EMAIL: 'test@example.com' });
  const sh = (command: string) =>
    execFileSync('bash', ['-ec', command], { cwd: wilk.cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  sh(prepare);
  const git = commitAll(wilk.cwd);
  return {
    ...wilk,
    sh,
    git,
    /** Runs a command, and commits what it changed. */
    commit: (subject: string, command: string) => sh(`${command}; git add -A; git commit -q -m '${subject}'`),
    /** The exit code of `wilk prove`, and for each row its proof, or else its status. */
    async prove(...args: string[]) {
      const { code, stdout, stderr } = await wilk.run(['prove', '--json', ...args]);
      if (!stdout) throw new Error(stderr);
      const { steps } = JSON.parse(stdout);
      return { code, proofs: steps.map(({ proof, status }) => proof ?? status), steps, stderr };
    },
    /** As a stranger would find it. */
    passesInClone(commit: string, check: string) {
      const clone = join(wilk.root, 'clone');
      sh(`rm -rf ${clone}; git clone -q . ${clone}; git -C ${clone} checkout -q ${commit}`);
      return spawnSync('bash', ['-c', check], { cwd: clone, env }).status === 0;
    },
  };
}
