// npm's `prepare` step: builds after `npm ci`, before `npm pack`, and during an install from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';

const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

/**
 * `npm install -g git+…` prepares a temporary clone with `--global` inherited, which links the global folder to that
 * clone. npm then unpacks through the link and deletes the clone, leaving no program.
 */
function unlinkTemporaryClone() {
  const { npm_config_global, npm_config_prefix, _PACOTE_NO_PREPARE_ } = process.env;
  const clone = process.cwd();
  if (npm_config_global !== 'true' || _PACOTE_NO_PREPARE_ || !clone.includes(`${sep}git-clone`)) return;
  const installed = join(npm_config_prefix, 'lib', 'node_modules', 'wilk');
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(installed) !== clone) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

if (!existsSync('node_modules/rolldown')) {
  run('npm', 'ci', '--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit');
}
run(process.execPath, 'scripts/build.mjs');
unlinkTemporaryClone();
