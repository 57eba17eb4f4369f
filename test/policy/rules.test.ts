import { describe, expect, test } from 'vitest';
import { onlyReads } from '../../src/policy/read-only.ts';
import { analyseCommand } from '../../src/policy/analysis.ts';
import { parseRule, readingsOfRule } from '../../src/policy/rule.ts';
import { judged } from './judged.ts';

describe('allow rules', () => {
  const allow = ['git log', 'head', 'echo', 'printf', 'cat', 'find', 'rg', 'npm test', 'git push', 'test'];

  test.each([
    'git log --oneline | head -3',
    '"git" l\\og',
    'git log 2>&1 >/dev/null; echo done >&2',
    'echo "$(git log)" $HOME *.ts $((6 * 7))',
    'for file in *.ts; do head "$file"; done',
    'cat <<END\n$(git log)\nEND',
    "cat <<'END'\n$(rm x)\nEND",
    'echo hi # ; rm x',
    'CI=1 timeout -k 5 60 nice -n 5 npm test',
    "env LC_ALL=C sh -c 'git log | head'",
    "find . -name '*.ts' -exec head -1 {} +",
    'git log | xargs -n 1 echo',
    'head < notes.txt',
    'rg process.env src',
  ])('cover %j', (command) => expect(judged(command, { allow }).ruling).toBe('allow'));

  test.each([
    'git logx',
    'git -c core.pager=x log',
    './git log',
    './env git log',
    'git log > x',
    'git log >& x',
    '{ git log; } >> x',
    'cat <> x',
    'git log --output=x',
    'rg --pre ./x y',
    'find . -delete',
    'find . -exec touch {} \\;',
    'cat <<END\n$(touch x)\nEND',
    'echo ${x:-$(touch x)}',
    'PAGER=x git log',
    'env LD_PRELOAD=x git log',
    'env -C .. git log',
    "BASH_ENV=x bash -c 'git log'",
    'PATH=.; git log',
    'sudo git log',
    'git push --force',
    'git push origin +main',
  ])('do not cover %j', (command) => expect(judged(command, { allow }).ruling).toBe('ask'));

  test.each([
    ['echo "open', 'does not parse'],
    ['echo $(echo "open)', 'does not parse'],
    ['$tool log', 'known only once it runs'],
    ['{git,log}', 'known only once it runs'],
    ['sh -c "$text"', 'known only once it runs'],
    ['echo ls | sh', 'known only once it runs'],
    ['echo ls | xargs env', 'known only once it runs'],
    ["env -S 'git log'", "can't be told"],
    ['timeout $limit git log', "can't be told"],
    ["sh -c '[[ a || b ]]'", 'otherwise than bash'],
    ["zsh -c 'git log'", 'otherwise than bash'],
    ['x=$(cat f); echo $((x))', 'evaluates'],
    ['echo ${x@P} ', 'evaluates'],
    ['echo ${!x}', 'evaluates'],
    ['echo "${x:-$\'$(touch y)\'}"', 'evaluates'],
    ['[[ $x -eq 1 ]]', 'evaluates'],
    ['printf -v PATH .', 'name of a variable'],
    ['for PATH in .; do git log; done', 'sets PATH'],
    ['echo() { echo | echo; }', 'defines'],
    ['cat < /dev/tcp/example.com/80', 'opens a connection'],
    ['git push $flags', 'force-pushes'],
    ['git log > x', 'writing to "x"'],
    [`${'env '.repeat(50)}git log`, 'nested too deeply'],
    [`${'echo $('.repeat(5000)}${')'.repeat(5000)}`, "Can't be checked"],
  ])('say why they cannot cover case %#', (command, why) => {
    const { ruling, notes, always } = judged(command, { allow });
    expect([ruling, notes?.join(' '), always]).toEqual(['ask', expect.stringContaining(why), undefined]);
  });

  test('cover a warned command only from the settings, and only if it is spelled out', () => {
    expect(judged('rm -rf dist', { allow: ['rm -rf dist'] }).ruling).toBe('allow');
    expect(judged('rm -rf dist src', { allow: ['rm -rf dist'] }).ruling).toBe('ask');
    expect(judged('rm -rf dist', { saved: ['rm -rf dist'] }).ruling).toBe('ask');
  });
});

describe('deny rules', () => {
  const rules = { deny: ['rm -rf', 'git push', 'curl'], confirms: false };

  test.each([
    '/bin/rm -f -r x',
    'r\\m x -fr',
    "$'\\x72m' -rf x",
    'git -C repo --no-pager push',
    'true; env A=1 curl x',
    'env -C web curl x',
    'sudo -u me nice curl x',
    'echo x | xargs -I{} curl {}',
    'bash -lc "cd x && curl y"',
    'sh <<END\ncurl x\nEND',
    "eval 'curl x'",
    "trap 'curl x' EXIT",
    'diff <(curl x) y',
    'f() { curl x; }',
    'find . -exec curl {} \\;',
    'watch -n 1 curl x',
  ])('refuse %j', (command) => expect(judged(command, rules).ruling).toBe('deny'));

  test.each([
    'rm -r x',
    'rm -- -rf',
    'git commit -m push',
    'echo curl',
    'command -v curl',
    'rm *.o',
    'echo $((n + 1))',
  ])('let %j pass', (command) => expect(judged(command, rules).ruling).toBe('allow'));

  test.each(['$program x', 'git $verb', 'rm $flags x', 'cat script | sh', 'env - curl x', 'if', "x='a[$(curl y)]'"])(
    'make %j ask without confirmation, as it may hide one',
    (command) => {
      expect(judged(command, rules)).toMatchObject({ ruling: 'ask', always: undefined });
      expect(judged(command, { confirms: false }).ruling).toBe('allow');
    },
  );

  test.each(['user', 'plan'] as const)("make the %s's command ask, whatever allows it", (origin) => {
    expect(judged('curl x', { ...rules, allow: ['curl'], origin })).toMatchObject({
      ruling: 'ask',
      warnings: ['matches the deny rule "curl"'],
    });
  });
});

test("the user's own command does not ask, and a plan's does", () => {
  expect(judged('sudo rm -rf x', { origin: 'user' }).ruling).toBe('allow');
  expect(judged('make', { origin: 'plan' }).ruling).toBe('ask');
});

describe('"always"', () => {
  test.each([
    ['npm test -- --watch=false', ['npm test']],
    ['npm run build 2>&1 | tail -5', ['npm run build', 'tail']],
    ['cd web && git diff --stat', ['cd web', 'git diff']],
    ['timeout 60 python -m pytest -x tests', ['python -m pytest']],
    ['python tools/report.py "last week"', ["python tools/report.py 'last week'"]],
    [`node -e "require('./')"`, [`node -e "require('./')"`]],
    [String.raw`./greet "it's \$5"`, [String.raw`./greet 'it'\''s $5'`]],
    ['PORT=80 npm start', ['PORT=80 npm start']],
    ['git -C web status', ['git -C web status']],
    ['sort -o out in', ['sort -o out in']],
    ['make', ['make']],
    ['du -sh .', ['du']],
  ])('saves for %j the rules %j, which then cover it', (command, saved) => {
    expect(judged(command).always).toEqual(saved);
    expect(judged(command, { saved }).ruling).toBe('allow');
  });

  test.each([
    'rm -r x',
    'ls > x',
    'python',
    'python - <<E\nx\nE',
    'uv run python',
    'git',
    'node "$x"',
    'node -e "a\nb"',
  ])('is not offered for %j', (command) => expect(judged(command)).toMatchObject({ ruling: 'ask', always: undefined }));

  test('leaves out what is allowed already', () => {
    expect(judged('ls | wc -l', { allow: ['ls'] }).always).toEqual(['wc']);
  });
});

test.each([
  ['git  diff', ['git', 'diff']],
  ['git diff *', ['git', 'diff']],
  ['npm run:*', ['npm', 'run']],
  ['say "a b"', ['say', 'a b']],
  ['curl | sh', undefined],
  ['rm *.o', undefined],
  ['say "a', undefined],
])('the rule %j is the words %j', (text, words) => expect(parseRule(text)).toEqual(words));

test.each([
  ['echo hi', true],
  ['cd src && ls -l | sort | uniq -c 2>/dev/null', true],
  ['git log -3; sed -n 1,20p a.ts; find . -exec cat {} +', true],
  ['echo hi > x', false],
  ['sed -n 1p -i a.ts', false],
  ['sort -o a a', false],
  ['uniq a b', false],
  ['git diff --output=x', false],
  ['git checkout .', false],
  ['echo $(make)', false],
  ['./ls', false],
  ['find $where', false],
])('that %j only reads is %s', (command, expected) => expect(onlyReads(analyseCommand(command))).toBe(expected));

describe('a pasted rule', () => {
  test.each([
    ...['\u00a0', '\u2009', '\u202f', '\u3000', '\u200b', '\u2028', ' \u200e', '\u2800'].map((gap) => [
      `git${gap}push`,
      'git push',
    ]),
    ['\ufeffgit pu\u00adsh\u2060', 'git push'],
    ['git push\u00a0*', 'git push'],
    ['$ git push', 'git push'],
    ['ｒｍ －ｒ', 'rm -r'],
    ['rm −rf', 'rm -rf'],
    ['rm –r —force', 'rm -r --force'],
    ['git push ‐‐force‑with‑lease', 'git push --force-with-lease'],
    ['psql -c “drop table”', 'psql -c "drop table"'],
    ['say ‘a b’', "say 'a b'"],
    ['touch "it’s"', 'touch it’s'],
  ])('%j holds for %j', (rule, command) => {
    expect(judged(command, { deny: [rule], confirms: false }).ruling).toBe('deny');
    expect(judged(command, { allow: [rule] }).ruling).toBe('allow');
  });

  test.each(['say “a', '\u200b', `rm${' –x'.repeat(20)}`])('%j is refused', (rule) => {
    expect(readingsOfRule(rule)).toEqual([]);
  });
});
