// The model reads a file with its keys masked. What it writes back must leave those keys whole.
import { MASK } from '../../config/keys.ts';
import type { Secrets } from '../../runtime/secrets.ts';
import { withPlainBreaks, replaceText, type Replacement } from '../../workspace/edit.ts';

function untraceable(name: string): Error {
  return new Error(
    `"${MASK}" stands for a key that you can't see, and here it can't be traced to one key of ${name}, so nothing was ` +
      'written. Use file_edit on the text beside a key, and leave the mask out. To copy or set a key, use a command ' +
      'such as cp or sed, or ask the user.',
  );
}

/** New content for a file that holds `old`, with each mask turned back into that file's key. */
export function unmaskContent(secrets: Secrets, name: string, old: string, content: string): string {
  const restored = secrets.restore(content, old);
  if (restored === undefined) throw untraceable(name);
  return restored;
}

/** `replaceText`, for a replacement that may have masks on either side. */
export function replaceMaskedText(secrets: Secrets, name: string, old: string, edit: Replacement): string {
  if (!edit.find.includes(MASK))
    return replaceText(name, old, { ...edit, put: unmaskContent(secrets, name, old, edit.put) });
  // Throws for a text that is absent or ambiguous in the file as the model sees it.
  replaceText(name, secrets.mask(old), { ...edit, onNearMatch: undefined });
  let text = old;
  for (const find of secrets.findUnmasked(withPlainBreaks(edit.find), withPlainBreaks(old))) {
    const put = secrets.restore(edit.put, find, old) ?? unmaskContent(secrets, name, old, edit.put);
    text = replaceText(name, text, { ...edit, find, put });
  }
  return text;
}
