import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough } from 'node:stream';

export interface Key {
  /** Such as `a`, `space`, `ctrl+r`, `shift+tab`, `paste`, `click` or `wheelup`. */
  name: string;
  /** What it types, if anything. */
  text?: string;
  at?: { x: number; y: number };
}

const LONE_ESCAPE_MS = 40;
const MOUSE_START = '\x1b[<';
const MOUSE_BUTTONS: Record<string, string> = { 0: 'click', 64: 'wheelup', 65: 'wheeldown' };

function keyOf({ name = '', sequence = '', ctrl, meta, shift }: Keypress): Key {
  if (sequence === '\n') return { name: 'ctrl+j' };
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
  const name = MOUSE_BUTTONS[button];
  return name === undefined ? undefined : { name, at: { x: Number(x) - 1, y: Number(y) - 1 } };
}

/** Gives a function that takes a terminal's bytes. Node decodes them: blessed drops pastes and splits sequences. */
export function keyDecoder(onKey: (key: Key) => void): (bytes: Buffer | string) => void {
  const stream = new PassThrough();
  let pasted: string | undefined;
  let mouse: string | undefined;
  emitKeypressEvents(stream, { escapeCodeTimeout: LONE_ESCAPE_MS } as unknown as Interface);
  stream.on('keypress', (_: unknown, press: Keypress) => {
    const { name, sequence = '' } = press;
    if (name === 'paste-start') pasted ??= '';
    else if (name === 'paste-end') {
      const text = (pasted ?? '').replace(/\r\n?/g, '\n');
      pasted = undefined;
      onKey({ name: 'paste', text });
    } else if (pasted !== undefined) pasted += sequence;
    else if (sequence === MOUSE_START) mouse = '';
    else if (mouse === undefined) onKey(keyOf(press));
    else if (/^[\d;]$/.test(sequence)) mouse += sequence;
    else {
      const key = mouseKey(mouse + sequence);
      mouse = undefined;
      if (key) onKey(key);
    }
  });
  return (bytes) => stream.emit('data', bytes);
}
