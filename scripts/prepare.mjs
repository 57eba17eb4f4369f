// npm's `prepare` step: builds after `npm ci`, before `npm pack`, and during an install from a git URL.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';

const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

const isTemporaryClone = process.cwd().includes(`${sep}git-clone`);

/**
 * `npm install -g git+…` runs a second `npm install` in a temporary clone, with `--global` inherited. That replaces
 * Wilk's global folder, and the dependencies already unpacked in it, with a link to the clone. npm would then unpack
 * Wilk through the link and delete the clone. So this puts a real folder back, with every runtime dependency in it.
 */
function restoreGlobalFolder() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isSecondInstall } = process.env;
  if (!prefix || isSecondInstall) return;
  const installed = join(prefix, 'lib', 'node_modules', 'wilk');
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== process.cwd()) return;
  unlinkSync(installed);
  mkdirSync(installed);
  // The lock file lists the packages of every platform, and only this one's are here.
  for (const [folder, { dev }] of Object.entries(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages))
    if (folder && !dev && existsSync(folder)) cpSync(folder, join(installed, folder), { recursive: true });
}

if (!existsSync('node_modules/rolldown')) {
  run(
    'npm',
    'ci',
    '--global=false',
    '--location=project',
    '--prefix=.',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
  );
}
// npm prepares a temporary clone twice, and one build will do.
if (!isTemporaryClone || !existsSync('dist/wilk.cjs')) run(process.execPath, 'scripts/build.mjs');
if (isTemporaryClone) restoreGlobalFolder();
