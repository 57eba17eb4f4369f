// What one character or one escape sequence from a terminal means.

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
  /** As an ordinary terminal sends it, for passing on to another. */
  sequence?: string;
  pointer?: Pointer;
}

const [SHIFT, ALT, CTRL] = [1, 2, 4];
/** Caps Lock and Num Lock are reported as modifiers. */
const LOCKS = 64 | 128;

const CONTROLS: Record<string, string> = {
  '\r': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  '\x1b': 'escape',
  ' ': 'space',
};
/** By a sequence's last letter, or by its number if it ends in `~`. */
const NAMED: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  F: 'end',
  H: 'home',
  Z: 'shift+tab',
  1: 'home',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
};
/** kitty's protocol numbers the keypad's keys from here, in this order. */
const FIRST_OF_KEYPAD = 57_399;
const KEYPAD = [
  ...'0123456789./*-+\r=,'.split(''),
  ...'D C A B 5~ 6~ H F 2~ 3~'.split(' ').map((end) => `\x1b[${end}`),
];
const WHEEL_BY_BUTTON: Record<string, number> = { 0: 0, 64: -3, 65: 3 };

const modifiersIn = (parameter = ''): number => ((parseInt(parameter) || 1) - 1) & ~LOCKS;

function withModifiers(name: string, held: number): string {
  const others = held > (SHIFT | ALT | CTRL) ? 'super+' : '';
  return `${others}${held & CTRL ? 'ctrl+' : ''}${held & ALT ? 'alt+' : ''}${held & SHIFT ? 'shift+' : ''}${name}`;
}

function characterKey(character: string, held = 0): Key {
  const isControl = /\p{Cc}/u.test(character);
  if (!isControl && !(held & ~SHIFT)) return { name: CONTROLS[character] ?? character, text: character };
  const name = CONTROLS[character] ?? (isControl ? undefined : character);
  if (name !== undefined) return { name: withModifiers(name, held) };
  return { name: withModifiers(String.fromCharCode(character.charCodeAt(0) + 64).toLowerCase(), held | CTRL) };
}

/** A key that comes as a number, in kitty's protocol or xterm's `modifyOtherKeys`. */
function numberedKey(codes: string, held: number): Key | undefined {
  // With another alphabet, Ctrl goes with the Latin letter that is on the same key.
  const [own = 0, shifted = 0, latin = 0] = codes.split(':').map(Number);
  const code = (held & (CTRL | ALT) ? own > 127 && latin : shifted) || own;
  const onKeypad = KEYPAD[code - FIRST_OF_KEYPAD];
  if (onKeypad?.startsWith('\x1b')) return keyOf(onKeypad);
  const character = onKeypad ?? (code <= 0x10ffff ? String.fromCodePoint(code) : '');
  if (!code || !/^[^\p{Co}\p{Cs}]$/u.test(character)) return undefined;
  const plain = held & CTRL && /[@-_a-z]/.test(character) ? String.fromCharCode(code & 0x1f) : character;
  const sequence = character === '\t' && held === SHIFT ? '\x1b[Z' : `${held & ALT ? '\x1b' : ''}${plain}`;
  // Ctrl+M is still Enter, and Ctrl+[ still Esc.
  return { ...characterKey(plain, plain === character ? held : held & ~CTRL), sequence };
}

/** A release, or another button, is no key. */
function mouseKey([button = '', x, y]: string[], end: string): Key | undefined {
  const wheel = end === 'M' ? WHEEL_BY_BUTTON[button] : undefined;
  const at = { x: Number(x) - 1, y: Number(y) - 1 };
  return wheel === undefined ? undefined : { name: 'mouse', pointer: { at, wheel } };
}

/** A sequence that has no name here, such as a function key or a terminal's report, types nothing. */
export function keyOf(sequence: string): Key | undefined {
  const [, alt, character] = /^(\x1b)?(.)$/su.exec(sequence) ?? [];
  if (character) return { ...characterKey(character, alt && character !== alt ? ALT : 0), sequence };
  const [, meta, mouse, list = '', end = ''] = /^(\x1b)?\x1b[[O](<)?([\d:;]*)([A-Za-z~])$/.exec(sequence) ?? [];
  const [first = '', second, third = ''] = list.split(';');
  if (mouse) return mouseKey(list.split(';'), end);
  const held = modifiersIn(second) | (meta ? ALT : 0);
  if (end === 'u') return numberedKey(first, held);
  if (end === '~' && first === '27') return numberedKey(third, held);
  const name = NAMED[end === '~' ? first : end];
  return { name: name ? withModifiers(name, held) : 'unknown', sequence };
}
