import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test as bench } from 'vitest';
import { WILK, project } from '../test/support/project.ts';
import { report } from './measure.ts';
import { READY, openPty } from './pty.ts';
import { installTarball } from './session.ts';

const RUNS = 15;
/** The path of a Node of another version than the one that builds. */
const { OTHER_NODE } = process.env;

async function firstEcho(argv: string[], wilk) {
  const pty = openPty(argv, wilk);
  const start = await pty.written(READY);
  pty.type('Ω');
  const time = (await pty.written('Ω')) - start;
  pty.close();
  await sleep(100);
  return time;
}

const bare = (node: string) => ['sh', '-c', `${node} -e 0; printf Ω`];

bench('launch', async () => {
  const wilk = await project();
  const measure = async () => [await firstEcho(WILK, wilk), await firstEcho(bare(process.execPath), wilk)];
  await report({ 'Launch, to the first echoed key: ms': 'bare Node + 75', 'Bare `node -e 0`: ms': '' }, measure, RUNS);
});

bench.skipIf(!OTHER_NODE)('launch on another Node', async () => {
  const [wilk, installed] = [await project(), [OTHER_NODE!, join(installTarball(), 'bin/wilk')]];
  const first = await firstEcho(installed, wilk);
  const measure = async () => [await firstEcho(installed, wilk), await firstEcho(bare(OTHER_NODE!), wilk), first];
  await report(
    {
      'Launch from the tarball on another Node: ms': 'bare Node + 75',
      'That Node bare: ms': '',
      'The very first launch there: ms': '',
    },
    measure,
    RUNS,
  );
});

bench('launch in a large project', async () => {
  const large = await project();
  for (let n = 0; n < 200; n++)
    large.write(`.claude/skills/s${n}/SKILL.md`, `---\ndescription: Skill ${n}\n---\nWords.\n`);
  for (let n = 0; n < 100_000; n++) large.write(`src/${n % 500}/file-${n}.js`, '');
  const measure = async () => [await firstEcho(WILK, large)];
  await report({ 'Launch with 200 skills and 100,000 files: ms': 'as with none' }, measure, RUNS);
});
