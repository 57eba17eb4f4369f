import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyseCommand } from '../../src/policy/analysis.ts';
import { onlyReadsProject } from '../../src/tools/commands/project-reads.ts';
import { conversation } from '../support/conversation.ts';
import { commitAll } from '../support/git.ts';
import { say, sh } from '../support/model.ts';

const files = {
  'src/a.js': 'a',
  'src/b.js': 'b',
  '.gitignore': '.env\nconf\nout\nsafe',
  '.env': 'K=1',
  'conf/tls.key': '',
};

/** The commands are only judged, and never run. */
async function judging(more = {}) {
  const wilk = await conversation({ files: { ...files, ...more } });
  commitAll(wilk.cwd);
  fs.writeFileSync(join(wilk.root, 'outside.txt'), '');
  fs.symlinkSync(wilk.root, join(wilk.cwd, 'out'));
  fs.symlinkSync('.env', join(wilk.cwd, 'safe'));
  const context = { session: wilk.engine, workspace: wilk.engine.project, signal: new AbortController().signal };
  return async (commands: string[]) => {
    const verdicts = commands.map((text) => onlyReadsProject(context, analyseCommand(text.replace('ROOT', wilk.root))));
    return (await Promise.all(verdicts)).flatMap((isCovered, at) => (isCovered ? commands[at] : []));
  };
}

test('covers the usual ways to look at a project', async () => {
  const commands = [
    'ls -la',
    'cat src/a.js | head -n 5',
    'wc -l src/*.js | sort -rn',
    "sed -n '1,20p' src/a.js",
    'cd ROOT/project && grep -rn -A 3 /api/ src',
    'cd src && ls',
    'grep -rn --include="*.js" TODO .',
    'rg -n TODO 2>/dev/null',
    "find . -name '*.js' -not -path './node_modules/*'",
    'git status --short && git log --oneline -5',
    'git diff HEAD -- src',
  ];
  expect(await (await judging())(commands)).toEqual(commands);
});

test('covers nothing that may write, or reach a secret or what is outside', async () => {
  const commands =
    `cat .env; cat safe; cat s*; cat .e*; cat .en?; cat conf/*; cat {.env,x}; cat <.env; cat "$F"; cat $(echo .env)
    cat ../outside.txt; cat ROOT/outside.txt; cat out/outside.txt; cat out/../x; cat ~/notes; ls out; cd; cd -; cd out && ls
    cd conf && cat tls.key; grep -r K; grep -r K .; grep -r -A 3 src; grep -rn K conf; grep -R K src; grep -f safe src/a.js
    grep -r -e --include=*.js .; grep -r --include=.env K .; grep -r -- -A K conf; rg K conf; rg -uu K; rg -g '*' K; rg -L K
    rg --hidden K; rg --pre sh K; wc --files0-from=list; find -L .; find . -delete; ls | xargs cat; env; echo $HOME
    git show HEAD:.env; git log -p; git diff HEAD~3; git diff --no-index /dev/null .env; git -C out status
    grep -r K src --color conf; rg K src -gm conf; GLOBIGNORE=x && cat src/*; CDPATH=/ && cd src; CDPATH=/ cd src
    cat src/a.js > b; sed -i s/a/b/ src/a.js; sort -o x src/a.js; ./cat src/a.js; PATH=. ls; npm test`.split(
      /[;\n]\s*/,
    );
  expect(await (await judging())(commands)).toEqual([]);
});

test('a diff or a search is not covered once git tracks a secret', async () => {
  expect(await (await judging({ 'prod.pem': '' }))(['git diff', 'rg K', 'git status'])).toEqual(['git status']);
});

test('"reads" allows all such from then on, and nothing else', async () => {
  const commands = ['ls', 'cat src/a.js', 'cat .env', 'touch made', 'wc -l src/a.js', 'head src/b.js'];
  const wilk = await conversation({
    files,
    script: [...commands.map((command) => sh(command)), say('Done.')],
    settings: { 'commands.deny': ['head'] },
  });
  await wilk.begin('look');
  expect(await wilk.answer('reads')).toMatchObject({ subject: 'ls', reads: true });
  const asked = [await wilk.answer('reads'), await wilk.answer('always')];
  expect(asked.map(({ subject, reads }) => [subject, reads])).toEqual([
    ['cat .env', undefined],
    ['touch made', undefined],
  ]);
  await wilk.ended();
  expect([wilk.row('Shell(wc').status, wilk.row('Shell(head').summary]).toEqual(['completed', 'Denied by "head"']);
});
