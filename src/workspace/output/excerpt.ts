import { plural } from '../../text/format.ts';
import type { Line } from './line.ts';
import { roomTakenBy, type Screen } from './screen.ts';

const LIVE_LINES = 40;
const LIVE_ROOM = 4000;
const LIVE_WIDTH = 1000;
/** A piece of a line that is shorter than this says too little. */
const SHORTEST_PIECE = 200;

/** In characters. */
export interface Room {
  head: number;
  tail: number;
}

/** The leading lines that fit, and the room that they leave. */
function fitting(lines: Line[], room: number): { whole: Line[]; next?: Line; left: number } {
  let left = room;
  for (const [count, next] of lines.entries()) {
    if (roomTakenBy(next) > left) return { whole: lines.slice(0, count), next, left };
    left -= roomTakenBy(next);
  }
  return { whole: lines, left };
}

/** A cut or an overwrite can leave half of a surrogate pair, which servers refuse. */
function joined(lines: string[]): string {
  return Buffer.from(lines.join('\n')).toString();
}

function drawn({ pen }: Screen, { text, marks }: Line, inColour: boolean): string {
  return inColour ? pen.paint(text, marks) : text;
}

function writtenLines({ recent }: Screen): Line[] {
  return recent.slice(0, recent.findLastIndex(({ text }) => text.trim()) + 1);
}

export function lineCount(screen: Screen): number {
  return screen.firstRecent + writtenLines(screen).length;
}

/** All of the output if it fits, or else its head and its tail. */
export function excerpt(screen: Screen, room: Room, inColour: boolean): { text: string; isCut: boolean } {
  const draw = (line: Line): string => drawn(screen, line, inColour);
  const hasGap = screen.firstRecent > screen.head.length;
  const recent = writtenLines(screen);
  const all = [...screen.head, ...recent];
  if (!hasGap && !fitting(all, room.head + room.tail).next) return { text: joined(all.map(draw)), isCut: false };

  const head = fitting(hasGap ? screen.head : all, room.head);
  const tail = fitting((hasGap ? recent : all).toReversed(), room.tail);
  const lines = [
    ...head.whole.map(draw),
    ...(head.next && head.left >= SHORTEST_PIECE ? [`${draw(head.next.start(head.left))}…`] : []),
    `[… ${plural(lineCount(screen) - head.whole.length - tail.whole.length, 'line')} cut …]`,
    ...(tail.next && tail.left >= SHORTEST_PIECE ? [`…${draw(tail.next.end(tail.left))}`] : []),
    ...tail.whole.toReversed().map(draw),
  ];
  return { text: joined(lines), isCut: true };
}

/** The last lines as they now stand, in colour. The final one is unfinished, and may be empty. */
export function latest(screen: Screen): { text: string; firstLine: number } {
  const last = screen.recent.slice(-LIVE_LINES).map((line) => line.start(LIVE_WIDTH + 1));
  const { whole } = fitting(last.toReversed(), LIVE_ROOM);
  const draw = (line: Line): string =>
    drawn(screen, line.start(LIVE_WIDTH), true) + (line.text.length > LIVE_WIDTH ? '…' : '');
  return {
    text: joined(whole.toReversed().map(draw)),
    firstLine: screen.firstRecent + screen.recent.length - whole.length,
  };
}
