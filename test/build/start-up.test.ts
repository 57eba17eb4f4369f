import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const STATIC_IMPORT = /^(?:import|export) (?!type )(?:[^;'=]*? from )?'([^']+)';/gm;

/** The libraries that load with these files, and not on first use. */
function librariesOf(...entries: string[]) {
  const [files, libraries] = [new Set(entries), new Set<string>()];
  for (const file of files) {
    for (const [, target] of readFileSync(file, 'utf8').matchAll(STATIC_IMPORT)) {
      if (target.endsWith('.ts')) files.add(join(dirname(file), target));
      else if (!/^(node:|\.)/.test(target)) libraries.add(target.replace(/\/lib\/.*/, ''));
    }
  }
  return [...libraries].sort();
}

test("the dashboard's first frame waits for these libraries alone", () => {
  expect(librariesOf('src/cli/main.ts', 'src/cli/open-session.ts', 'src/cli/viewers/dashboard.ts')).toEqual([
    'blessed',
    'cosmiconfig',
    'fastest-levenshtein',
    'get-east-asian-width',
    'jsonc-parser',
    'zod/mini',
  ]);
});

test('arguments add the parser to them, and nothing else', () => {
  const bare = ['src/cli/main.ts', 'src/cli/open-session.ts', 'src/cli/viewers/dashboard.ts'];
  expect(librariesOf(...bare, 'src/cli/program.ts', 'src/cli/commands/prompt.ts')).toEqual(
    [...librariesOf(...bare), 'commander'].sort(),
  );
});

test('an engine that has done nothing holds these alone', () => {
  expect(librariesOf('src/engine/main.ts')).toEqual(['fastest-levenshtein', 'xstate', 'zod', 'zod/mini']);
});
