// Bundles the program and the plan library into dist/.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { buildId, oneByteSource, writeCodeCaches } from './build/code-cache.mjs';
import { LAUNCH_CHUNKS } from './build/launch-chunks.mjs';
import { lazyLibraries } from './build/lazy-libraries.mjs';
import { licenceNotices } from './build/notices.mjs';
import { PATCHES, patcher } from './build/patches.mjs';

const patches = patcher(PATCHES);

// The viewer and the engine are bundled apart, so that neither loads the parts of a library that only the other uses.
const program = (name, input, groups = []) =>
  build({
    input: { main: input },
    platform: 'node',
    plugins: [patches.plugin, lazyLibraries, oneByteSource],
    transform: { target: 'node20' },
    checks: { pluginTimings: false, ineffectiveDynamicImport: false },
    output: {
      dir: `dist/${name}`,
      format: 'cjs',
      codeSplitting: { groups },
      minify: true,
      comments: false,
      dynamicImportInCjs: false,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
    },
  });

rmSync('dist', { recursive: true, force: true });
const bundles = await Promise.all([
  program('viewer', 'src/cli/main.ts', LAUNCH_CHUNKS),
  program('engine', 'src/engine/main.ts'),
  build({ input: 'src/plan/index.ts', platform: 'browser', output: { file: 'dist/plan.js', format: 'esm' } }),
]);
patches.assertAllApplied();
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'src/plan'], { stdio: 'inherit' });
writeFileSync('dist/NOTICES.txt', licenceNotices(bundles));
// Last, since scripts/ready.mjs takes this file for proof of a finished build.
await build({
  input: 'scripts/launcher/main.mjs',
  platform: 'node',
  transform: { target: 'es2019', define: { 'process.env.BUILD_ID': JSON.stringify(buildId(bundles)) } },
  output: {
    file: 'dist/wilk.cjs',
    format: 'cjs',
    banner: `#!/usr/bin/env node\n${readFileSync('scripts/launcher/node-version.cjs', 'utf8')}`,
  },
});
chmodSync('dist/wilk.cjs', 0o755);
writeCodeCaches();
