import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { PATCHES, patcher } from '../../scripts/build/patches.mjs';
import { folderWith, scratchFolder } from '../support/scratch.ts';

async function bundle(patch, source: string, main = `require('./node_modules/${patch.file}');`) {
  const { path } = folderWith(scratchFolder(), { 'main.cjs': main, [`node_modules/${patch.file}`]: source });
  const { plugin, assertAllApplied } = patcher([patch]);
  const { output } = await build({ input: path('main.cjs'), plugins: [plugin], write: false });
  assertAllApplied();
  return output[0].code;
}

test.each([
  [{ put: 'after' }, /kept.*after.*after/],
  [{ whole: 'console.log("other");' }, /other/],
])('a patch with %j is applied', async (change, wanted) => {
  const code = await bundle({ file: 'a/b.js', find: 'before', ...change }, 'console.log("kept before before");');
  expect(code).toMatch(wanted);
  expect(code).not.toContain('before');
});

test.each(PATCHES)('the build fails if $file has changed, or has left the bundle', async (patch) => {
  await expect(bundle(patch, 'console.log("upgraded");')).rejects.toThrow(`${patch.file} no longer matches`);
  await expect(bundle(patch, '', 'console.log("moved");')).rejects.toThrow(`${patch.file} was not applied`);
});
