import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { say, sh } from '../../support/model.ts';
import { plan } from '../session.ts';
import { branchSession, make, numbered, touch, worker } from './session.ts';

const SECRET = 'made-up-4f9a1c77e2';
const KEY = String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));

async function night(work, { lines = [], files = {}, mine = {} } = {}) {
  const session = await branchSession(numbered({ Task: [make('a', ...lines)] }), {
    files: { 'app.js': 'start();\n', ...files },
    script: worker({ 1.1: work }),
    env: { SHOP_TOKEN: SECRET, DB_PASSWORD: 'hunter22', PIN_SECRET: 'short' },
  });
  for (const [path, text] of Object.entries(mine)) session.write(path, text);
  await session.night();
  const { leftOut, leftOutIn } = session.state.record.steps.get('1.1');
  return {
    ...session,
    leftOut,
    kept: (path) => fs.readFileSync(join(leftOutIn, path), 'utf8'),
    history: () => session.git('log', '--all', '-p', '--text'),
    timesTold: () => session.model.requests.at(-1).messages.filter(({ content }) => /is not done/.test(content)).length,
  };
}

describe('a new file', () => {
  test.each([
    ['holds the value of SHOP_TOKEN', 'debug.log', 'echo "token $SHOP_TOKEN" > debug.log'],
    ['holds the value of DB_PASSWORD', 'db.yml', 'echo "password: $DB_PASSWORD" > db.yml'],
    ['holds the value of SHOP_TOKEN', 'link', 'ln -s "/$SHOP_TOKEN" link'],
    ['holds the value of SHOP_TOKEN', 'long', '{ head -c 1048570 /dev/zero; echo $SHOP_TOKEN; } > long'],
    ['is a .env file', 'web/.env.local', 'mkdir web; echo A=1 > web/.env.local'],
    ['is a private key', 'deploy', `printf -- '${KEY}' > deploy`],
    ['is over 50 MB', 'core', 'truncate -s 51000000 core'],
  ])('that %s goes back once, and is then left out: %s', async (reason, path, command) => {
    const session = await night([`touch a; ${command}`, plan('complete_step')]);
    expect(session.model.heard()).toContain(`${path} ${reason}`);
    expect([session.landed(), session.filesOn(), session.leftOut]).toEqual([
      ['1.1'],
      ['a', 'app.js', 'plan.md'],
      [path],
    ]);
  });

  test('whose name is not UTF-8 is looked into too', async () => {
    const session = await night([`touch a; echo $SHOP_TOKEN > $(printf 'caf\\351')`, plan('complete_step')]);
    expect([session.landed(), session.history().includes(SECRET)]).toEqual([['1.1'], false]);
  });

  test('that the worker removes when it is told leaves no trace', async () => {
    const session = await night(['touch a; echo A=1 > .env', 'rm .env']);
    expect([session.landed(), session.leftOut]).toEqual([['1.1'], undefined]);
  });

  test.each([
    ['a file', 'local.json', 'echo theirs > local.json'],
    ['a folder', 'data', 'echo theirs > data'],
    ['a file, as a folder', 'local.json/x', 'mkdir local.json; touch local.json/x'],
  ])("never replaces %s that the user's git ignores", async (_name, path, command) => {
    const session = await night([`touch a; : > .gitignore; ${command}`, plan('complete_step')], {
      files: { '.gitignore': 'local.json\n*.db\n' },
      mine: { 'local.json': 'mine', 'data/rows.db': 'mine' },
    });
    session.git('merge', '-q', 'wilk/plan');
    expect([session.leftOut, session.read('local.json'), session.read('data/rows.db')]).toEqual([
      [path],
      'mine',
      'mine',
    ]);
  });

  test("that holds a password of the user's .env is left out, however plain that is", async () => {
    const session = await night(['touch a; grep PASS .env > notes', plan('complete_step')], {
      files: { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
      mine: { '.env': 'PORT=80\nMAIL_PASSWORD=swordfish\n' },
    });
    expect([session.leftOut, session.history().includes('swordfish')]).toEqual([['notes'], false]);
  });

  test('that is a copy of an included one is left out, even with leave', async () => {
    const session = await night(['touch a; cp local.json backup.json', plan('complete_step')], {
      lines: ['changes: **'],
      files: { '.gitignore': 'local.json\n', '.worktreeinclude': 'local.json\n' },
      mine: { 'local.json': '{ "mine": true }' },
    });
    expect([session.leftOut, session.history().includes('"mine"')]).toEqual([['backup.json'], false]);
  });

  test('is allowed by "changes:", unless it holds a secret', async () => {
    const session = await night(['touch a; echo A=1 > .env; echo $SHOP_TOKEN > a.log', plan('complete_step')], {
      lines: ['changes: .env, a.log'],
    });
    expect([session.filesOn(), session.kept('a.log')]).toEqual([['.env', 'a', 'app.js', 'plan.md'], `${SECRET}\n`]);
  });

  test.each([
    ['an example', 'echo A= > .env.example'],
    ['source that mentions a key', `echo 'begins("-----BEGIN PRIVATE KEY-----")' > pem.js`],
    ['a short value', 'echo $PIN_SECRET > pin'],
    ['a value that the project holds already', 'echo $DB_PASSWORD > db.yml'],
    ['a key that was moved', 'mv fixture.pem other.pem'],
  ])('is committed with no question if it is %s', async (_name, command) => {
    const session = await night([`touch a; ${command}`], { files: { 'ci.yml': 'hunter22', 'fixture.pem': KEY } });
    expect([session.landed(), session.leftOut, session.timesTold()]).toEqual([['1.1'], undefined, 0]);
  });
});

describe('a changed file that holds a secret', () => {
  const LEAK = 'touch a; echo "key($SHOP_TOKEN);" >> app.js';

  test('goes back once, then fails the step, and is on no branch', async () => {
    const session = await night([LEAK, plan('complete_step')]);
    expect([session.landed(), session.steps()[0].status, session.history().includes(SECRET)]).toEqual([
      [],
      'FAILED',
      false,
    ]);
    expect([session.filesOn('wilk/plan-1.1'), session.kept('app.js')]).toEqual([
      ['a', 'app.js', 'plan.md'],
      `start();\nkey(${SECRET});\n`,
    ]);
  });

  test('lands once the secret is out', async () => {
    const session = await night([LEAK, 'echo "key();" > app.js']);
    expect([session.landed(), session.git('show', 'wilk/plan:app.js')]).toEqual([['1.1'], 'key();']);
  });

  test('fails a "run:" step', async () => {
    const markdown = numbered({ Task: [['Dump', 'run: echo $SHOP_TOKEN >> plan.md'], touch('b')] });
    const session = await branchSession(markdown, { env: { SHOP_TOKEN: SECRET } });
    await session.night();
    expect([session.steps()[0].status, session.git('log', '--all', '-p').includes(SECRET)]).toEqual(['FAILED', false]);
  });
});

test('an unattended prompt gets a branch named for it, under the same rules', async () => {
  const script = [sh('echo $SHOP_TOKEN > log; touch made'), say('Tidied.')];
  const session = await branchSession('', { script, env: { SHOP_TOKEN: SECRET } });
  session.engine.becomeUnattended();
  session.git('branch', 'wilk/tidy-up-the-tests');
  await session.send({ type: 'prompt', text: 'Tidy up: the tests!' });
  await session.engine.idle();
  expect([session.filesOn('wilk/tidy-up-the-tests-2'), session.has('made')]).toEqual([['made', 'plan.md'], false]);
});

test("a commit's message holds no secret, but may name what the repository has already", async () => {
  const said = { reason: `Tried ${SECRET}, plainword and postgres.`, subject: `Use ${SECRET}` };
  const session = await branchSession(numbered({ Task: [make('a')] }), {
    files: { notes: 'postgres' },
    script: [sh('touch a'), plan('complete_step', said)],
    env: { SHOP_TOKEN: SECRET, DB_PASSWORD: 'plainword', PGPASSWORD: 'postgres' },
  });
  await session.night();
  expect(session.git('log', '-1', '--format=%B', 'wilk/plan')).toContain(
    'Use [key hidden]\n\nTried [key hidden], [key hidden] and postgres.',
  );
});

test.each([
  [`SECRET_KEY = "made-up-django-1a2b3c"`, false],
  [`  "apiToken": "made-up-json-1a2b3c",`, false],
  ['SECRET_KEY = os.environ["SECRET_KEY"]', true],
  ['DB_PASSWORD = settings.DB_PASSWORD', true],
])('a new file with the line %s of an included one is committed: %s', async (line, isCommitted) => {
  const files = { '.gitignore': 'local\n', '.worktreeinclude': 'local\n' };
  const session = await night(['touch a; (cat local; echo) > copy'], { files, mine: { local: `${line}\n` } });
  expect(session.filesOn().includes('copy')).toBe(isCommitted);
});
