import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough } from 'node:stream';

export interface Pointer {
  at: { x: number; y: number };
  /** How many lines to scroll down. 0 is a click. */
  wheel: number;
}

export interface Key {
  /** Such as `a`, `space`, `ctrl+r`, `shift+tab`, `paste` or `mouse`. */
  name: string;
  /** What it types, if anything. */
  text?: string;
  /** As the terminal sent it, for passing on to another. */
  sequence?: string;
  pointer?: Pointer;
}

const LONE_ESCAPE_MS = 40;
const PASTE_END = '\x1b[201~';
const MOUSE_START = '\x1b[<';
const WHEEL_BY_BUTTON: Record<string, number> = { 0: 0, 64: -3, 65: 3 };

function keyOf({ name = '', sequence = '', ctrl, meta, shift }: Keypress): Key {
  if (sequence === '\n') return { name: 'ctrl+j' };
  if (sequence === '\x1d') return { name: 'ctrl+]' };
  if (name === 'escape') return { name };
  if (!ctrl && !meta && !/[\x00-\x1f\x7f]/.test(sequence))
    return { name: sequence === ' ' ? 'space' : sequence, text: sequence };
  return {
    name: `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${shift ? 'shift+' : ''}${name === 'return' ? 'enter' : name}`,
  };
}

/** A release, or another button, is no key. */
function mouseKey(report: string): Key | undefined {
  const [, button = '', x, y] = /^(\d+);(\d+);(\d+)M$/.exec(report) ?? [];
  const wheel = WHEEL_BY_BUTTON[button];
  const at = { x: Number(x) - 1, y: Number(y) - 1 };
  return wheel === undefined ? undefined : { name: 'mouse', pointer: { at, wheel } };
}

/** Gives a function that takes a terminal's bytes. Node decodes them: blessed drops pastes and splits sequences. */
export function keyDecoder(onKey: (key: Key) => void): (bytes: Buffer | string) => void {
  const stream = new PassThrough();
  let pasted: string[] | undefined;
  let mouse: string | undefined;
  // Found by its text, since a slow link can split the closing mark into keys, and the paste would never end.
  const takePasted = (pieces: string[], piece: string): void => {
    pieces.push(piece);
    if (!piece.endsWith('~') || !pieces.slice(-PASTE_END.length).join('').endsWith(PASTE_END)) return;
    pasted = undefined;
    onKey({ name: 'paste', text: pieces.join('').slice(0, -PASTE_END.length).replace(/\r\n?/g, '\n') });
  };
  emitKeypressEvents(stream, { escapeCodeTimeout: LONE_ESCAPE_MS } as unknown as Interface);
  stream.on('keypress', (_: unknown, press: Keypress) => {
    const { name, sequence = '' } = press;
    if (pasted) takePasted(pasted, sequence);
    else if (name === 'paste-start') pasted = [];
    else if (sequence === MOUSE_START) mouse = '';
    else if (mouse === undefined) onKey({ ...keyOf(press), sequence });
    else if (/^[\d;]$/.test(sequence)) mouse += sequence;
    else {
      const key = mouseKey(mouse + sequence);
      mouse = undefined;
      if (key) onKey(key);
    }
  });
  return (bytes) => stream.emit('data', bytes);
}
