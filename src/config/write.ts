import { writeFileSync } from 'atomically';
import { applyEdits, modify } from 'jsonc-parser/lib/esm/main.js';
import { existsSync, readFileSync } from 'node:fs';
import { parseSettingsText } from './json.ts';

/** Sets or, with no value, removes one key. The file keeps its comments and layout; one that doesn't parse is refused. */
export function writeSetting(file: string, key: string, value: unknown): void {
  const saved = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const content = parseSettingsText(file, saved) as Record<string, unknown>;
  const path = Object.hasOwn(content, key) ? [key] : key.split('.');
  if (value === undefined && !Object.hasOwn(content, path[0] ?? '')) return;
  const text = saved.replace(/^\ufeff/, '').trim() ? saved.replace(/^\ufeff/, '') : '{}\n';
  const edits = modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  writeFileSync(file, applyEdits(text, edits));
}
