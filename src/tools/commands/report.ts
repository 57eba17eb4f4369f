import { keysOf } from '../../config/keys.ts';
import { messageOf } from '../../text/errors.ts';
import { formatBytes, plural } from '../../text/format.ts';
import { excerpt, lineCount, type ExcerptSize } from '../../workspace/output/screen.ts';
import { saveLog } from '../../workspace/output/logs.ts';
import type { Output } from '../../workspace/output/output.ts';
import type { NodeContext } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';

const FOR_THE_MODEL: ExcerptSize = { head: 6000, tail: 10_000 };
const IN_COLOUR: ExcerptSize = { head: 2000, tail: 5000 };
/** Longer output without colours is stored once, as the result. */
const LONGEST_STORED_TWICE = 2000;

function whereToReadMore({ session, node }: NodeContext, { buffer }: Output): string {
  try {
    const file = saveLog(session.folder, node, buffer.text(), keysOf(session.invocation));
    return `[${formatBytes(buffer.length)} of output. ${buffer.isWhole ? 'All' : 'More'} of it is in ${file}]`;
  } catch (error) {
    return `[The rest of the output could not be kept: ${messageOf(error)}]`;
  }
}

/** The output so far as the model gets it, and where the rest of it is. */
export function outputForModel(call: NodeContext, output: Output, size = FOR_THE_MODEL): string {
  const { text, isCut } = excerpt(output.render(), size, false);
  // A flood without line ends can be passed over and still leave little on the screen.
  return isCut || !output.buffer.isWhole ? `${text}\n${whereToReadMore(call, output)}` : text;
}

/** `ending` is a few words for the node, such as `exit 0`. `told` is how the model hears it. */
export function reportOf(call: NodeContext, output: Output, ending: string, told: string): Outcome {
  const screen = output.render();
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
