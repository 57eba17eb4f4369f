import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasNoSandbox, machine } from './machine.ts';

const script = (text: string) => `#!/bin/sh\n${text}\n`;
const each = (paths: string, text: string) =>
  Object.fromEntries(paths.split(/\s+/).map((path) => [`home/${path}`, text]));

describe.skipIf(hasNoSandbox)('of the home folder, the sandbox', () => {
  test('hides all but toolchains, caches and programs, and the secrets among those', async () => {
    const hidden = `.zshrc shop/.env notes .config/app/state .local/share/app/db .cache/browser/page .npm/_logs/last
      .tool/credentials.json .tool/.env .dotfiles/zshrc go/src/shop/main.go .cargo/credentials.toml Documents/tax`;
    const shown = `.pyenv/version .rustup/settings.toml .cache/pip/wheel .tool/lib/code .dotfiles/bin/a .local/bin/b go/bin/c
      .local/share/kit/lib/code .local/share/kit/bin/d .tool/bin/e sdk/bin/f sdk/lib/code Documents/g go/pkg/mod/code`;
    const { open, env, outside } = machine({
      ...each(hidden, 'SECRET'),
      ...each(shown, 'SHOWN'),
      'home/.tool/config.yml': 'token: SECRET',
    });
    await outside('ln -s ../../Documents/g ~/.local/bin/g');
    for (const folder of '.tool .dotfiles .local go .local/share/kit sdk'.split(' '))
      env.PATH += `:${env.HOME}/${folder}/bin`;
    const sandbox = await open();
    expect(await sandbox.output('grep -rl SECRET ~')).toBe('');
    expect((await sandbox.output('cd; grep -rl SHOWN')).split('\n').sort()).toEqual(shown.split(/\s+/).sort());
  });

  test('keeps the links that lead to what it shows', async () => {
    const { open, env, outside } = machine({
      'home/dotfiles/gitconfig': '[user]\nname = Me',
      'home/dotfiles/zshrc': 'SECRET',
      'home/.local/share/kit/v1/bin/kit': script('cat $(dirname $(readlink -f $0))/../data'),
      'home/.local/share/kit/v1/data': 'ran ',
      'disk/nvm/alias': 'v20 ',
    });
    await outside(`cd; ln -s dotfiles/gitconfig .gitconfig; ln -s ../disk/nvm .nvm; ln -s v1 .local/share/kit/now
      mkdir .local/bin; ln -s ~/.local/share/kit/now/bin/kit .local/bin/kit`);
    env.PATH += `:${env.HOME}/.local/bin`;
    const output = await (await open()).output('kit; cat ~/.nvm/alias; git config user.name; ls ~/dotfiles');
    expect(output).toBe('ran v20 Me\ngitconfig');
  });

  test('shows what commands.read names, which a failure says', async () => {
    const { open, path, outside } = machine({
      'home/my data/rows': 'rows ',
      'home/.aws/config': 'aws',
      'home/.ssh/id': 'SECRET',
    });
    await outside('ln -s ~/my\\ data data');
    const before = await open();
    for (const command of ['cat ~/my\\ data/rows', 'cat data/rows', 'test -f "$HOME/my data/rows"'])
      expect(await before.causes(command)).toContain(
        `hides ${path('home/my data/rows')}. To show it, add it or its folder to commands.read`,
      );
    const named = await open({ read: ['~', '~/.aws'] });
    expect(await named.output('cat data/rows ~/.aws/config ~/.ssh/id 2>/dev/null; touch data/new 2>/dev/null')).toBe(
      'rows aws',
    );
  });

  test('hides the dot-files when the home folder is the project', async () => {
    const { open, has } = machine(
      { 'home/.zshrc': 'SECRET', 'home/.app/state': 'SECRET', 'home/.pyenv/version': '3' },
      'home',
    );
    expect(await (await open()).output('grep -r SECRET .; touch made; cat .pyenv/version')).toBe('3');
    expect(has('home/made')).toBe(true);
  });
});

describe.skipIf(hasNoSandbox)('a library next door', () => {
  const library = {
    'home/my lib/code.py': 'code',
    'home/lib/code.py': 'code',
    'home/lib/app/.env': 'SECRET',
    'home/shop/a.js': 'SECRET',
  };

  test.each([
    ['package.json', '{"dependencies": {"a": "file:../my lib"}}', 'my lib'],
    ['tsconfig.json', '{"references": [{"path": "../lib"}]}', 'lib'],
    ['crates/a/Cargo.toml', 'a = { path = "../../../lib" }', 'lib'],
    ['pyproject.toml', '[tool.uv.sources]\na = { path = "../lib", editable = true }', 'lib'],
    ['setup.py', 'requires = ["a @ file://HOME/lib"]', 'lib'],
    ['requirements-dev.txt', '-e ../lib[test]\r\n', 'lib'],
    ['go.mod', '// A note\nreplace a.test/a => ../lib\n', 'lib'],
    ['go.work', 'use (\n\t.\n\t../lib\n)', 'lib'],
    ['Gemfile', "gem 'a', path: '../lib'", 'lib'],
    ['settings.gradle.kts', 'includeBuild("../lib")', 'lib'],
    ['pom.xml', '<relativePath>../lib/pom.xml</relativePath>', 'lib'],
    ['.venv/lib/python3.12/site-packages/a.pth', 'HOME/lib\n', 'lib'],
    ['.venv/lib/python3.12/site-packages/__editable___a_finder.py', "MAPPING = {'a': 'HOME/lib'}", 'lib'],
  ])('is shown if %s names it, less its .env', async (file, text, name) => {
    const { open, write, env } = machine(library, 'home/app');
    write(`home/app/${file}`, text.replace('HOME', env.HOME));
    expect(await (await open()).output(`grep -r SECRET ~; cat '../${name}/code.py'`)).toBe('code');
  });

  test('brings its own libraries and its workspace', async () => {
    const files = {
      'home/app/Cargo.toml': 'a = { path = "../mono/a" }',
      'home/mono/Cargo.toml': '[workspace]',
      'home/mono/a/Cargo.toml': 'version.workspace = true\nb = { path = "../../lib" }',
    };
    const { open } = machine({ ...library, ...files }, 'home/app');
    expect(await (await open()).output('cat ../mono/Cargo.toml ../lib/code.py')).toBe('[workspace]code');
  });

  test('must be code, and neither the home folder nor a dot-folder of it', async () => {
    const manifest = JSON.stringify({ dependencies: { a: 'file:..', b: 'file:../.app', c: 'file:../Documents' } });
    const files = { 'home/app/package.json': manifest, 'home/.app/a.js': 'SECRET', 'home/Documents/tax': 'SECRET' };
    expect(await (await machine({ ...library, ...files }, 'home/app').open()).output('grep -r SECRET ~')).toBe('');
  });

  test.each(['closed', 'killed'])("is not shown by a worker's link, even after that sandbox was %s", async (ending) => {
    const { open, outside } = machine(library, 'home/app');
    await outside('mkdir node_modules; ln -s ../../lib node_modules/lib');
    const first = await open();
    await first.run(`ln -s ../../shop node_modules/shop; echo 'a = { path = "../shop" }' > Cargo.toml
      mkdir a; echo 'gitdir: ../../shop' > a/.git; echo 'gitdir: ../shop' > .git`);
    const read = 'cat node_modules/lib/code.py node_modules/shop/a.js 2>/dev/null';
    expect(await first.output(read)).toBe('code');
    if (ending === 'closed') await first.sandbox.close();
    const second = await open();
    expect(await second.output(read)).toBe('code');
    expect(await second.causes(`node -e "require('shop')"`)).toContain('commands.read');
  });
});

describe.skipIf(hasNoSandbox)('the sandbox', () => {
  test('withholds secret variables and the files that they name, unless commands.env names them', async () => {
    const { open, env, path } = machine({ 'home/.pyenv/gcp.json': 'file', 'project/go.sh': 'test "$DB_PASSWORD"' });
    Object.assign(env, {
      DB_PASSWORD: 'one',
      APP_TOKEN: 'two',
      COLOUR: 'red',
      APP_CREDENTIALS: path('home/.pyenv/gcp.json'),
    });
    const show = 'echo $DB_PASSWORD $APP_TOKEN $COLOUR $(cat $APP_CREDENTIALS)';
    const sandbox = await open();
    expect(await sandbox.output(show)).toBe('red');
    expect(await sandbox.causes('test "$APP_TOKEN"')).toMatch(/: APP_TOKEN\. .*commands\.env/);
    expect(await sandbox.causes('sh go.sh')).toMatch(/: DB_PASSWORD\. .*commands\.env/);
    expect(await (await open({ passed: ['APP_TOKEN', 'APP_CREDENTIALS'] })).output(show)).toBe('two red file');
  });

  test('reaches an allowed port as plain TCP once a server has it, and leaves it free until then', async () => {
    const server = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const { port } = server.address();
    const { open } = machine();
    const echo = `node -e "require('net').connect(${port}, 'localhost').end('echo').pipe(process.stdout)"`;
    expect((await (await open({ hosts: ['localhost:1'] })).run(echo)).code).toBe(1);
    const sandbox = await open({ hosts: [`localhost:${port}`] });
    expect(await sandbox.output(echo)).toBe('echo');
    await once(server.close(), 'close');
    expect((await sandbox.run(`node -e "require('net').createServer().listen(${port}, process.exit)"`)).code).toBe(0);
    await once(server.listen(port, '127.0.0.1'), 'listening');
    expect(await sandbox.output(echo)).toBe('echo');
  });
});
