import { StringDecoder } from 'node:string_decoder';
import { keyOf, type Key } from './key-names.ts';

export type { Key, Pointer } from './key-names.ts';

const LONE_ESCAPE_MS = 40;
/** How long a slow link may hold up the rest of a sequence. */
const SLOW_LINK_MS = 1000;
const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];

/** By ECMA-48, after the forms that break it: an old mouse report, and the keys of the Linux console and rxvt. */
const SEQUENCE = /^\x1b\x1b?(?:\[(?:M[^]{3}|\[[A-E]|\d+\$|[0-?]*[ -/]*[@-~])|O[\d;]*[@-~])/;
const STRING = /^\x1b[\]P_^X][^\x07\x1b]*(?:\x07|\x1b\\)/;
const UNFINISHED = /^\x1b(?:\x1b?(?:\[(?:M[^]{0,2}|\[|(?!\d+\$$)[0-?]*[ -/]*)|O[\d;]*)?|[\]P_^X][^\x00-\x1f]*\x1b?)$/;
/** A sequence that another key cut short. */
const BROKEN = /^\x1b\[[0-?]*[ -/]*/;
const ONE_KEY = /^(?:\x1b(?!\x1b))?./su;

/** Splits a terminal's bytes into keys. Node's and blessed's decoders type the tail of a sequence that they don't know. */
class Decoder {
  private readonly utf8 = new StringDecoder();
  private unread = '';
  private pasted?: string[];
  private timer?: NodeJS.Timeout;
  private loneEscapeAt = -Infinity;

  constructor(private readonly onKey: (key: Key) => void) {}

  take(bytes: Buffer | string): void {
    clearTimeout(this.timer);
    const text = this.utf8.write(bytes);
    // Nobody types several characters in one read, so this is the rest of what was taken for Esc.
    const isLateRest = Date.now() - this.loneEscapeAt < SLOW_LINK_MS && /^\[(?:[\d<?>].|[A-DFHIOZ]$)/.test(text);
    this.loneEscapeAt = -Infinity;
    this.unread += isLateRest ? `\x1b${text}` : text;
    while (this.unread && (this.pasted ? this.readPaste(this.pasted) : this.readKey()));
    if (!this.unread || this.pasted) return;
    this.timer = setTimeout(() => this.giveUp(), /^\x1b+$/.test(this.unread) ? LONE_ESCAPE_MS : SLOW_LINK_MS).unref();
  }

  /** False if the sequence is not complete yet. */
  private readKey(): boolean {
    const { unread } = this;
    const isEscaped = unread.startsWith('\x1b');
    if (isEscaped && UNFINISHED.test(unread)) return false;
    const whole = isEscaped ? (SEQUENCE.exec(unread) ?? STRING.exec(unread) ?? BROKEN.exec(unread)) : undefined;
    const [sequence = unread] = whole ?? ONE_KEY.exec(unread) ?? [];
    this.unread = unread.slice(sequence.length);
    if (sequence.endsWith(PASTE_START)) this.pasted = [];
    else this.emit(sequence);
    return true;
  }

  private readPaste(pieces: string[]): boolean {
    const end = this.unread.indexOf(PASTE_END);
    // The closing mark may have come only in part.
    const length = end < 0 ? Math.max(0, this.unread.length - PASTE_END.length) : end;
    pieces.push(this.unread.slice(0, length));
    this.unread = this.unread.slice(end < 0 ? length : end + PASTE_END.length);
    if (end < 0) return false;
    this.pasted = undefined;
    this.onKey({ name: 'paste', text: pieces.join('').replace(/\r\n?/g, '\n') });
    return true;
  }

  /** Nothing more came, so it was Esc, or Alt with a key such as `[`. */
  private giveUp(): void {
    const { unread } = this;
    this.unread = '';
    if (unread === '\x1b') this.loneEscapeAt = Date.now();
    if (unread.length <= 2) this.emit(unread);
  }

  private emit(sequence: string): void {
    const key = keyOf(sequence);
    if (key) this.onKey(key);
  }
}

/** Gives a function that takes a terminal's bytes. */
export function keyDecoder(onKey: (key: Key) => void): (bytes: Buffer | string) => void {
  const decoder = new Decoder(onKey);
  return (bytes) => decoder.take(bytes);
}
