// One call on one line: its mark, its name, its gauge or summary, and its time.
import { gauge, spinner } from '../gauge.ts';
import { blank, clip, muted, span, spread, widthOf, type Line, type Span } from '../text/line.ts';

export interface CallProgress {
  fraction: number;
  words: string;
  /** For when `words` leave the gauge no room. */
  shortWords: string;
}

export interface RunningCall {
  name: Line;
  progress?: CallProgress;
}

export interface CallRow extends RunningCall {
  mark: Span;
  /** A summary. A gauge takes its place. */
  note: Line;
  /** Time and tokens. */
  measures: string;
  isSpinning: boolean;
  /** Its time is dropped if that lets the summary fit. */
  wasInstant: boolean;
}

const MIN_NAME_WIDTH = 28;
const MIN_NOTE_WIDTH = 14;

function gaugeOf({ fraction, words, shortWords }: CallProgress, room: number): Line {
  const text = words.length + 8 <= room ? words : shortWords;
  const width = Math.max(5, Math.min(20, room - text.length - 3));
  return [muted('['), ...gauge(fraction, width), muted('] '), span(text)];
}

/** The name shrinks freely for a gauge, but only to a minimum for a summary. A summary with too little room is dropped. */
function shareRoom(name: Line, wanted: Line, room: number, isGauge: boolean): Line {
  const noteRoom = room - (isGauge ? 5 : Math.min(widthOf(name), Math.max(MIN_NAME_WIDTH, Math.floor(room / 2))));
  const note = noteRoom >= Math.min(widthOf(wanted), MIN_NOTE_WIDTH) ? clip(wanted, noteRoom) : [];
  return note.length ? [...clip(name, room - widthOf(note)), blank(2), ...note] : name;
}

/** The name with its gauge, or else with a spinner. */
export function runningCallLine({ name, progress }: RunningCall, width: number, now: number): Line {
  if (!progress) return clip([spinner(now), blank(1), ...name], width);
  const bar = gaugeOf(progress, width - 2 - Math.min(widthOf(name), Math.floor(width / 2)));
  return shareRoom(name, bar, width - 2, true);
}

/** `hint` follows the rest, if there is room. */
export function callLine(call: CallRow, width: number, now: number, hint: string): Line {
  const { mark, name, progress } = call;
  const spin = call.isSpinning && !progress ? [spinner(now), blank(1)] : [];
  const measures = call.measures ? [...spin, muted(call.measures)] : spin;
  const roomBeside = (right: Line): number => width - 4 - (right.length ? widthOf(right) + 2 : 0);
  const note = progress
    ? gaugeOf(progress, roomBeside(measures) - Math.min(widthOf(name), MIN_NOTE_WIDTH + 2))
    : call.note;
  const needed = widthOf([...name, ...note]);
  const right = call.wasInstant && needed > roomBeside(measures) && needed <= roomBeside([]) ? [] : measures;
  const left = [mark, ...shareRoom(name, note, roomBeside(right), progress !== undefined)];
  const hasRoomForHint = hint !== '' && widthOf(left) + hint.length < roomBeside(right) + 4;
  return spread(hasRoomForHint ? [...left, muted(` ${hint}`)] : left, right, width);
}
