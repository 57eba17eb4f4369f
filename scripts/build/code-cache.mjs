import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Script } from 'node:vm';
import { asFunction } from '../launcher/chunk.mjs';
import { keepHeapSmall } from '../launcher/heap.mjs';

function compileChunks(folder) {
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.cjs'))) {
    const filename = join(folder, name);
    const script = new Script(asFunction(readFileSync(filename, 'utf8')), { filename });
    writeFileSync(`${filename}.cache`, script.createCachedData());
  }
}

/** Opens the dashboard in a scratch home, types a key and leaves. No engine starts. The flag is for the parser to run. */
function warmUp() {
  const home = mkdtempSync(join(tmpdir(), 'wilk-build-'));
  writeFileSync(join(home, '.wilkrc.json'), '{ "model": "none", "tasks": { "max_children": 3 } }');
  const args = ['-r', resolve('scripts/build/warm-up.cjs'), resolve('dist/wilk.cjs'), '--auto-execute'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: home, env: { HOME: home }, input: 'x' });
  rmSync(home, { recursive: true });
  // The end of its input is a hang-up to the dashboard.
  if (status !== 129) throw new Error(`The built program did not start: ${stderr.toString()}`);
}

/** Compiles each chunk ahead of time, for the launcher. */
export function writeCodeCaches() {
  keepHeapSmall();
  for (const folder of ['dist/viewer', 'dist/engine']) compileChunks(folder);
  warmUp();
}

/** Tells the launcher's own caches of one build from those of another. */
export function buildId(bundles) {
  const hash = createHash('sha256');
  for (const { code = '' } of bundles.flatMap(({ output }) => output)) hash.update(code);
  return hash.digest('hex').slice(0, 16);
}

/** V8 keeps a chunk's source in memory, at two bytes a character if even one is not Latin. */
export const oneByteSource = {
  name: 'one-byte-source',
  generateBundle(_, files) {
    const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const chunk of Object.values(files)) chunk.code = chunk.code.replace(/[\x80-\uffff]/g, escape);
  },
};
