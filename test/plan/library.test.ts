import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';

test('the built library needs only what a browser has', async () => {
  const script = readFileSync('dist/plan.js', 'utf8').replace(/export \{([^}]*)\};?\s*$/, '({$1})');
  const library = runInNewContext(script, { TextDecoder });
  expect(Object.keys(library).sort()).toEqual(['PlanStore', 'Refusal', 'formatPlan', 'parsePlan']);
  const store = new library.PlanStore({ runCheck: () => true });
  store.load('1. Build\n   - [ ] Fetch [a &amp; b](a.ts)\n   - [ ] Compile\n     check: make\n');
  await store.setStatus('1.2', 'COMPLETED');
  expect(library.formatPlan(store.plan)).toContain('- [x] Compile');
  expect(store.plan.tasks[0].steps[0].codeFileLinks[0].displayText).toBe('a & b');
});

test('its types hold where nothing else is installed', () => {
  const folder = scratchFolder();
  for (const part of ['package.json', 'dist/types'])
    cpSync(part, join(folder, 'node_modules/wilk', part), { recursive: true });
  const use = `import { PlanStore, parsePlan, type Phase } from 'wilk/plan';
    export const phase: Phase | undefined = parsePlan('').tasks[0]?.phase;
    // @ts-expect-error
    new PlanStore().on('stepCompleted', (step) => step.title);`;
  writeFileSync(join(folder, 'use.mts'), use);
  const tsc = [resolve('node_modules/typescript/bin/tsc'), '--strict', '--noEmit', '--module', 'nodenext', 'use.mts'];
  expect(spawnSync(process.execPath, tsc, { cwd: folder, encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});
