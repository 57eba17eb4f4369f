import { expect, test } from 'vitest';
import { proposalsIn } from '../../src/policy/proposals.ts';

const F = '```';

test.each([
  ['Sure.\r\n\r\nrun: ls -l\r\nThen we know.', ['ls -l']],
  ['RUN:ls\nRun: pwd', ['ls', 'pwd']],
  ['**run:** ls *.ts\n**Run**: pwd\n**run: id**\nrun: **date**', ['ls *.ts', 'pwd', 'id', 'date']],
  ['`run: ls`\n`run:` pwd\n**`run: id`**\n**RUN:** `date`.', ['ls', 'pwd', 'id', 'date']],
  ['run: `npm test` to check it\n`run: ls` lists them', ['npm test', 'ls']],
  ['run: echo `date`\nrun: `which node` --version', ['echo `date`', '`which node` --version']],
  ['run: ```ls```', ['ls']],
  ['run: `ls` # lists\nrun: `pwd` -> where\nrun: `pwd`/x.sh\nrun: $ id', ['ls', 'pwd', '`pwd`/x.sh', 'id']],
  ['run: `ls \\\n  -l`\n**run: ls \\\n  -a**\nrun: **ls \\\n  -t**', ['ls \\\n  -l', 'ls \\\n  -a', 'ls \\\n  -t']],
  ["`run: echo 'a\nb'`\nprose", ["echo 'a\nb'"]],
  ['run: `cat <<E\na\nE`\n`run: cat <<E\nb\nE`', ['cat <<E\na\nE', 'cat <<E\nb\nE']],
  ['**run: cat <<E**\n**a**\nE', ['cat <<E\n**a**\nE']],
  [`run: echo '# Use\n${F}\nmake\n${F}' > a.md`, [`echo '# Use\n${F}\nmake\n${F}' > a.md`]],
  [`${F}\nrun: ls\n${F}\n${F}bash\nrun: pwd\nid\n${F}`, ['ls', 'pwd']],
  ['1. List them:\n   run: ls', ['ls']],
  ['run: ls \\\n  -l\nrun: pwd', ['ls \\\n  -l', 'pwd']],
  ['run: echo \\\\\nprose', ['echo \\\\']],
  ['run: git commit -m "one\n\nrun: two"\nDone.', ['git commit -m "one\n\nrun: two"']],
  ['run: make &&\n  make test\nprose', ['make &&\n  make test']],
  ['run: for a in b; do\n  echo $a\ndone\nprose', ['for a in b; do\n  echo $a\ndone']],
  [`run: cat > a.md <<'E'\n${F}js\nrun: no\n${F}\nE\nrun: ls`, [`cat > a.md <<'E'\n${F}js\nrun: no\n${F}\nE`, 'ls']],
  [`run: git commit -m "$(cat <<'E'\nIt's\n${F}\nE\n)"\nprose`, [`git commit -m "$(cat <<'E'\nIt's\n${F}\nE\n)"`]],
  ['  run: cat <<E\n    a\n  E', ['cat <<E\n  a\nE']],
  [`run:\n\n${F}sh\ncd a\nls\n${F}\nrun: pwd`, ['cd a\nls', 'pwd']],
  [`**Run:**\n${F}console\n$ ls\na.ts\n${F}`, ['ls']],
  [`run: ${F}bash\nls\n${F}\nrun: pwd`, ['ls', 'pwd']],
  [`run:\n${F}\nrun: ls\n${F}`, ['ls']],
  [`run:\n${F}\ncat <<E\n${F}\nE\n${F}`, [`cat <<E\n${F}\nE`]],
  ['Perhaps\nrun: rm x\n</think>\n\nrun: ls', ['ls']],
  [`run: ls\n${F}\n</think>\n${F}\nIt ends with </think> here.`, ['ls']],
  ['run: ls\nrun: cat <<E\n</think>\nE', ['ls', 'cat <<E\n</think>\nE']],
])('%j proposes %j', (reply, commands) => {
  expect(proposalsIn(reply)).toEqual(commands.map((command) => ({ command })));
});

test.each([
  'Do not run: ls',
  'Rerun: ls',
  '> run: ls',
  'run:',
  'run:\nthe tests',
  `${F}yaml\nrun: ls\n${F}`,
  `${F}plan\n1. Build\n  run: make\n${F}`,
  `~~~python\n${F}\nrun: ls\n~~~`,
  `${F}\nsteps:\n  - run: ls\n  - name: a\n    run: pwd\n${F}`,
  `run:\n${F}python\nprint(1)\n${F}`,
  `${F}bash\nls\n${F}`,
])('%j proposes nothing', (reply) => expect(proposalsIn(reply)).toEqual([]));

test('what is never closed is marked, and the text of an open heredoc is not taken for commands', () => {
  expect(proposalsIn('run: cat > a <<E\nrun: ls')).toEqual([{ command: 'cat > a <<E', isUnfinished: true }]);
  expect(proposalsIn('run: echo "a\nrun: ls')).toEqual([{ command: 'echo "a', isUnfinished: true }, { command: 'ls' }]);
  expect(proposalsIn(`${F}\nrun: echo 'a\n${F}\nIt's done`)).toEqual([{ command: "echo 'a", isUnfinished: true }]);
  expect(proposalsIn(`run:\n${F}\nrm -r build`)).toEqual([{ command: 'rm -r build', isUnfinished: true }]);
});
