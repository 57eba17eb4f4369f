import { defineConfig } from 'vitest/config';

// vitest is only the runner here: it gives the benchmarks the tests' scratch projects and their clean-up.
export default defineConfig({
  test: { include: ['bench/*.bench.ts'], fileParallelism: false, testTimeout: 600_000, disableConsoleIntercept: true },
});
