import { sanitise } from '../../text/sanitise.ts';

/** Safe text in which binary data stays short, and names separated by NUL stay apart. */
export function readable(text: string): string {
  return sanitise(text.replace(/\0+/g, '␀')).replace(/\ufffd{2,}/g, '\ufffd');
}
