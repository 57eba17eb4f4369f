// What a night meets in repositories as they really are.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lacks } from '../../support/programs.ts';
import { until } from '../../support/until.ts';
import { branchSession, make, numbered, touch, worker } from './session.ts';

const TWO = numbered({ One: [touch('a')], Two: [touch('b')] });
const USERS_GIT = 'git -C $HOME/project';
const noticeOf = (wilk, pattern: RegExp) => wilk.notices.find((text) => pattern.test(text));

test('a standing check that fails once is named as flaky, and blames no step', async () => {
  const flaky = 'check: test -f a && { ! test -f b || test -f $HOME/flaked || ! touch $HOME/flaked; }';
  const markdown = numbered({ One: [['Make a', flaky]], Two: [touch('b')] });
  const wilk = await branchSession(markdown, { script: worker({ 1.1: ['touch a'] }) });
  expect([(await wilk.night()).status, wilk.landed()]).toEqual(['completed', ['1.1', '2.1']]);
  expect(noticeOf(wilk, /is flaky/)).toBeDefined();
});

describe('a conflict goes back with both versions, and neither is lost:', () => {
  const afterFirst = `until ${USERS_GIT} cat-file -e wilk/plan:first 2>/dev/null; do sleep 0.05; done`;

  test.each([
    ['binary', "printf 'one\\0' > it", "printf 'mine\\0' > it", /can't merge it\b.*git show wilk\/plan-1\.2:/],
    ['deleted by the other', 'rm it', 'echo mine >> it', /can't merge it\b/],
    ['deleted by this one', 'echo mine >> it', 'rm it', /can't merge it\b/],
    ['a folder in place of a file', 'rm it; mkdir it; touch it/x', 'echo mine >> it', /conflicts with what has landed/],
    ['long markers', 'echo one > long', 'echo mine > long', /Resolve the conflict markers in long/],
  ])('%s', async (_name, first, second, told) => {
    const markdown = numbered({ All: [make('first').with(0, '[P] First'), make('second').with(0, '[P] Second')] });
    const files = { it: 'old\n', long: 'old\n', '.gitattributes': 'long conflict-marker-size=32\n' };
    const script = worker({ 1.1: [`${first}; touch first`], 1.2: [`${second}; touch second; ${afterFirst}`, 'true'] });
    const wilk = await branchSession(markdown, { files, script });
    await wilk.night({ jobs: 2 });
    expect(JSON.stringify(wilk.model.requests)).toMatch(told);
    expect(wilk.git('log', '--all', '-m', '-p', '--text')).toContain('mine');
    expect(wilk.git('log', '-p', 'wilk/plan')).not.toContain('<<<<<<<');
  });
});

describe('what a step leaves harms at most that step:', () => {
  test.each([
    ['a nested repository with no commit', 'git init -q web; touch web/x', ['2.1']],
    ['a repository in a tracked folder', 'git init -q src; touch src/x', ['1.1', '2.1']],
    ['a read-only folder', 'mkdir -p ro/in; touch ro/in/x; chmod -R a-w ro', ['1.1', '2.1']],
    ['a read-only folder of a step that fails', 'mkdir -p ro/in; touch ro/in/x; chmod -R a-w ro src; false', ['2.1']],
    ['a pipe in place of a file', 'rm src/old; mkfifo src/old', ['2.1']],
    ['a name that git refuses', 'mkdir src/.GIT; touch src/.GIT/x', ['1.1', '2.1']],
  ])('%s', async (_name, command, landed) => {
    const check = 'check: test -f b && ! test -e web && test -f src/old';
    const markdown = numbered({ One: [['Odd', `run: ${command}`]], Two: [['Make b', 'run: touch b', check]] });
    const wilk = await branchSession(markdown, { files: { 'src/old': '' } });
    await wilk.night();
    expect(wilk.landed()).toEqual(landed);
    expect(wilk.reported('1.1').reason ?? '').not.toMatch(/^exit \d+$/);
  });
});

describe('git gc --prune=now', () => {
  const gc = `${USERS_GIT} gc -q --prune=now`;

  test('between the work and its landing loses nothing', async () => {
    const markdown = numbered({
      One: [['Make a', `run: echo new > a; ${gc}`, `check: ${gc}; test -f a`]],
      Two: [touch('b')],
    });
    const wilk = await branchSession(markdown);
    expect([(await wilk.night()).status, wilk.git('show', 'wilk/plan:a')]).toEqual(['completed', 'new']);
    wilk.git('fsck', '--strict');
  });

  test('that takes an unreachable copy of the work leaves a whole repository, and the work', async () => {
    const markdown = numbered({
      One: [['Make a', 'run: echo again > a', `check: ${gc}; test -f a`]],
      Two: [touch('b')],
    });
    const wilk = await branchSession(markdown);
    execFileSync('git', ['hash-object', '-w', '--stdin'], { cwd: wilk.cwd, input: 'again\n' });
    await wilk.night();
    expect([wilk.landed().at(-1), wilk.git('log', '--all', '-p')]).toEqual([
      '2.1',
      expect.stringContaining('\n+again'),
    ]);
    wilk.git('fsck', '--strict');
  });
});

test('a branch that the user checks out is not moved under them, and the night goes on when they leave it', async () => {
  const markdown = numbered({ One: [['Make a', `run: touch a; ${USERS_GIT} switch -q wilk/plan`]], Two: [touch('b')] });
  const wilk = await branchSession(markdown);
  await wilk.begin();
  await until(() => noticeOf(wilk, /is checked out in/));
  expect([wilk.landed(), wilk.git('status', '--porcelain')]).toEqual([[], '']);
  wilk.write('mine', '');
  wilk.git('add', 'mine');
  wilk.git('commit', '-qm', 'Mine');
  wilk.git('switch', '-q', 'main');
  await wilk.engine.idle();
  expect([wilk.state.turn.status, wilk.filesOn()]).toEqual(['completed', ['a', 'b', 'mine', 'plan.md']]);
});

test('a run that is stopped while it waits for the branch keeps its work', async () => {
  const wilk = await branchSession(numbered({ One: [['Make a', `run: touch a; ${USERS_GIT} switch -q wilk/plan`]] }));
  await wilk.begin();
  await until(() => noticeOf(wilk, /is checked out in/));
  await wilk.send({ type: 'interrupt' });
  await wilk.engine.idle();
  expect([wilk.landed(), wilk.filesOn('wilk/plan-1.1')]).toEqual([[], ['a', 'plan.md']]);
});

test("a night and the next work the same under unusual settings of git's", async () => {
  const settings = `core.autocrlf=true core.safecrlf=true core.fileMode=false core.ignoreStat=true core.abbrev=4
    grep.patternType=fixed i18n.logOutputEncoding=UTF-16 color.ui=always color.diff=always diff.noprefix=true
    diff.external=false diff.renames=copies log.showSignature=true log.decorate=full log.mailmap=true format.pretty=oneline
    status.showUntrackedFiles=no status.branch=true status.short=true merge.conflictStyle=zdiff3 trailer.separators==
    core.commentChar=W commit.cleanup=strip fetch.unpackLimit=1 transfer.fsckObjects=true safe.bareRepository=explicit`;
  const first = [
    'Add a line',
    "run: printf 'x\\ny\\r\\n' >> log; echo z >> text; touch tool; chmod +x tool",
    'check: test -x tool',
  ];
  const wilk = await branchSession(numbered({ One: [first], Two: [touch('b')] }), { files: { text: 'old\n' } });
  const config = fs.readFileSync(wilk.path('.git/config'));
  for (const setting of settings.split(/\s+/)) wilk.git('config', ...setting.split(/=(.*)/, 2));
  await wilk.night({ only: ['1'] });
  const { status } = await wilk.night();
  fs.writeFileSync(wilk.path('.git/config'), config);
  expect([status, wilk.landed()]).toEqual(['completed', ['1.1', '2.1']]);
  expect([wilk.git('show', 'wilk/plan:log'), wilk.git('show', 'wilk/plan:text')]).toEqual(['x\ny', 'old\nz']);
  expect(wilk.git('show', 'wilk/plan:plan.md')).toMatch(/^1\. One\n +- \[x\][^]*\[x\] Make b\n/);
  expect(wilk.git('ls-tree', 'wilk/plan', 'tool')).toMatch(/^100755/);
});

describe.skipIf(lacks('ssh-keygen'))('where git is set to sign', () => {
  async function signing(markdown: string, passphrase: string) {
    const wilk = await branchSession(markdown);
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', wilk.path('../key')]);
    const settings = { 'gpg.format': 'ssh', 'user.signingkey': wilk.path('../key'), 'commit.gpgsign': 'true' };
    for (const setting of Object.entries(settings)) wilk.git('config', ...setting);
    const signed = () =>
      ['wilk/plan~1', 'wilk/plan'].map((name) => /^gpgsig/m.test(wilk.git('cat-file', 'commit', name)));
    return { wilk, signed };
  }

  test('a key that goes in the night costs only the signature', async () => {
    const { wilk, signed } = await signing(
      numbered({ One: [touch('a')], Two: [['Lock', 'run: touch b; rm $HOME/key']] }),
      '',
    );
    expect([(await wilk.night()).status, signed()]).toEqual(['completed', [true, false]]);
    expect(noticeOf(wilk, /go unsigned/)).toBeDefined();
  });

  test('the rehearsal tells of a key that is locked', async () => {
    const { wilk } = await signing(TWO, 'made-up words');
    await wilk.night({ isDry: true });
    expect(noticeOf(wilk, /can't sign unasked/)).toMatch(/Unlock the key/);
  });
});

test('a check that fails in silence is named in the reason', async () => {
  const wilk = await branchSession(numbered({ One: [['Make a', 'run: touch b', 'check: test -f a']] }));
  await wilk.night();
  expect(wilk.reported('1.1').reason).toBe('test -f a · exit 1');
});
