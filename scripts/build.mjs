// Bundles the program and the plan library into dist/.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { slimBlessed } from './build/slim-blessed.mjs';
import { writeCodeCaches } from './build/code-cache.mjs';
import { licenceNotices } from './build/notices.mjs';

const program = (input, output) =>
  build({
    input,
    platform: 'node',
    // cosmiconfig would load it for a settings file in TypeScript, which Wilk never reads.
    external: ['typescript'],
    plugins: [slimBlessed],
    transform: { target: 'node20' },
    checks: { pluginTimings: false },
    output: {
      dir: 'dist',
      format: 'cjs',
      minify: true,
      comments: false,
      dynamicImportInCjs: false,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      ...output,
    },
  });

rmSync('dist', { recursive: true, force: true });
const bundles = await Promise.all([
  program({ cli: 'src/cli/main.ts' }),
  // One file, read once: an upgrade may replace dist/ under an engine that runs for days.
  program({ engine: 'src/engine/main.ts' }, { codeSplitting: false }),
  build({ input: 'src/plan/index.ts', platform: 'browser', output: { file: 'dist/plan.js', format: 'esm' } }),
]);
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'src/plan'], { stdio: 'inherit' });
writeFileSync('dist/NOTICES.txt', licenceNotices(bundles));
writeCodeCaches('dist');
copyFileSync('scripts/build/launcher.cjs', 'dist/wilk.cjs');
chmodSync('dist/wilk.cjs', 0o755);
