import { keysOf } from '../../config/keys.ts';
import { messageOf } from '../../text/errors.ts';
import { formatBytes, plural } from '../../text/format.ts';
import { excerpt, lineCount, type Room } from '../../workspace/output/excerpt.ts';
import { saveLog } from '../../workspace/output/logs.ts';
import type { Output } from '../../workspace/output/output.ts';
import type { Call } from '../context.ts';
import type { Outcome } from '../tool.ts';

const FOR_THE_MODEL: Room = { head: 6000, tail: 10_000 };
const IN_COLOUR: Room = { head: 2000, tail: 5000 };
/** Longer output without colours is stored once, as the result. */
const LONGEST_STORED_TWICE = 2000;

function whereToReadMore({ session, node }: Call, { tape }: Output): string {
  try {
    const file = saveLog(session.folder, node, tape.text(), keysOf(session.invocation));
    return `[${formatBytes(tape.length)} of output. ${tape.isWhole ? 'All' : 'More'} of it is in ${file}]`;
  } catch (error) {
    return `[The rest of the output could not be kept: ${messageOf(error)}]`;
  }
}

/** The output so far as the model gets it, and where the rest of it is. */
export function outputForModel(call: Call, output: Output, room = FOR_THE_MODEL): string {
  const { text, isCut } = excerpt(output.look(), room, false);
  // A flood without line ends can be passed over and still leave little on the screen.
  return isCut || !output.tape.isWhole ? `${text}\n${whereToReadMore(call, output)}` : text;
}

/** `ending` is a few words for the row, such as `exit 0`. `told` is how the model hears it. */
export function reportOf(call: Call, output: Output, ending: string, told: string): Outcome {
  const screen = output.look();
  const lines = lineCount(screen);
  const text = outputForModel(call, output);
  const coloured = excerpt(screen, IN_COLOUR, true).text;
  return {
    summary: lines ? `${ending} · ${plural(lines, 'line')}` : ending,
    result: `${text || '[no output]'}\n[${told}]`,
    detail: text.length <= LONGEST_STORED_TWICE || coloured.includes('\x1b') ? coloured : undefined,
    view: 'output',
  };
}
