import { say, sh, type Reply } from '../../support/model.ts';
import { branchSession, numbered, worker } from '../branch/session.ts';

export const put = (path: string, text: string) =>
  `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND\n`;

// Shell, which starts faster than Node.
export const FILES = {
  'add.sh': 'echo $(($1 - $2))\n',
  'old.sh': 'echo wrong\n',
  'test/add.sh': 'test "$(sh add.sh 2 3)" = 5\n',
};
export const ADD = ['Make add.sh add, and say so in the README', 'check: sh test/add.sh'];
export const FIX = put('add.sh', 'echo $(($1 + $2))');
export const ALMOST = put('add.sh', 'echo $((${1#-} + $2))');
export const SIGN_TEST = 'sum=$(sh add.sh -1 1); echo "got $sum"; test "$sum" = 0';
export const WRITE_TEST = put('test/sign.sh', SIGN_TEST);
export const FINDING = 'FINDING: It drops the sign.\nCHECK: sh test/sign.sh';

export const stepReviewed = ({ messages }) => /Review step ([\d.]+) now/.exec(JSON.stringify(messages))?.[1];

/** Runs `command`, if there is one, and then gives the answer. */
export const reviewer = (command: string, answer: string | Reply) => (request) =>
  command && request.messages.at(-1).role !== 'tool' ? sh(command) : typeof answer === 'string' ? say(answer) : answer;

export async function reviewedSession(work, review, { steps = [ADD], settings = {}, files = {} } = {}) {
  const working = typeof work === 'function' ? work : worker(work);
  const wilk = await branchSession(`Keep it short.\n\n${numbered({ Sums: steps })}`, {
    files: { ...FILES, ...files },
    script: (request) => (stepReviewed(request) ? review(request) : working(request)),
    settings: { review: true, ...settings },
  });
  const briefings = () =>
    wilk.model.requests.filter((request) => stepReviewed(request) && request.messages.length === 2);
  return { ...wilk, briefings };
}
