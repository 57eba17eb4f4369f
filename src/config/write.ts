import { writeFileSync } from 'atomically';
import { applyEdits, modify } from 'jsonc-parser/lib/esm/main.js';
import { existsSync, readFileSync } from 'node:fs';
import { parseSettingsText } from './json.ts';

/**
 * Sets or, with no value, removes one key, and says whether that changed anything. The file keeps its comments and
 * layout; one that doesn't parse is refused.
 */
export function writeSetting(file: string, key: string, value: unknown): boolean {
  const saved = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';
  const content = parseSettingsText(file, saved) as Record<string, unknown>;
  const path = Object.hasOwn(content, key) ? [key] : key.split('.');
  if (value === undefined && !Object.hasOwn(content, path[0] ?? '')) return false;
  const text = saved.trim() ? saved : '{}\n';
  const edits = modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  if (edits.length) writeFileSync(file, applyEdits(text, edits));
  return edits.length > 0;
}
