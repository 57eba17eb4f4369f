import { PROJECT_FILE } from '../../config/paths.ts';
import { findProjectSettings } from '../../config/read.ts';
import { describeValues, guardedValues, trust } from '../../config/trust.ts';
import { reveal } from '../../text/sanitise.ts';

function trustAndDescribe(): string[] {
  const file = findProjectSettings(process.cwd());
  if (!file) return [`There is no ${PROJECT_FILE} here, so nothing needs trust.`];
  const values = describeValues(guardedValues(file));
  if (!values.length) return [`Nothing in ${file.path} needs trust.`];
  trust(file);
  return [`Trusted ${file.path}, until any of these changes:`, ...values.map((line) => `  ${line}`)];
}

export function trustProject(): void {
  process.stdout.write(`${reveal(trustAndDescribe().join('\n'))}\n`);
}
