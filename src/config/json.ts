import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import { UsageError } from '../text/errors.ts';

/** Parses JSON as people keep it: with comments, trailing commas or a byte order mark. Empty is `{}`. */
export function parseSettingsText(file: string, saved: string): unknown {
  const text = saved.replace(/^\ufeff/, '');
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const content: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return content ?? {};
  const lines = text.slice(0, error.offset).split('\n');
  const fault = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  throw new UsageError(`${file} is not valid JSON: ${fault} at ${place}. Correct it there.`);
}
