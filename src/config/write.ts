import { applyEdits, modify, parseTree } from 'jsonc-parser/lib/esm/main.js';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { withFileErrors } from '../files/errors.ts';
import { removePlaceholder } from '../files/placeholders.ts';
import { replaceFile } from '../files/replace.ts';
import { isObject } from '../text/json.ts';
import { parseSettingsText, whileReading } from './read.ts';

/**
 * Sets or, with no value, removes one key, and says whether that changed anything. The file keeps its comments and
 * layout; one that doesn't parse is refused.
 */
export function writeSetting(file: string, key: string, value: unknown, warn: (text: string) => void): boolean {
  removePlaceholder(file);
  const saved = existsSync(file) ? whileReading(file, () => new TextDecoder().decode(readFileSync(file))) : '';
  const content = parseSettingsText(file, saved);
  const path = Object.hasOwn(content, key) ? [key] : key.split('.');
  const [group = '', name] = path;
  const needsGroup = name !== undefined && !isObject(content[group]);
  if (needsGroup && value === undefined) return false;
  const [place, written] = needsGroup ? [[group], { [name]: value }] : [path, value];
  const text = parseTree(saved) ? saved : `${saved.trim()}\n{}\n`.trimStart();
  const edits = modify(text, place, written, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  if (!edits.length) return false;
  withFileErrors(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, applyEdits(text, edits), { warn });
  });
  return true;
}
