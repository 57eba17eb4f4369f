import { formatCount } from '../text/format.ts';
import { saveLog } from '../workspace/output/logs.ts';
import type { NodeContext } from '../runtime/context.ts';

const MOST_CHARACTERS = 30_000;

/** Keeps one answer from a web page or a server from filling the model's context, and says where to read on. */
export function boundedAnswer({ session, node }: NodeContext, answer: string): string {
  if (answer.length <= MOST_CHARACTERS) return answer;
  const text = session.secrets.mask(answer);
  const kept = text.slice(0, MOST_CHARACTERS).replace(/[\ud800-\udbff]$/, '');
  const cut = `Cut at line ${kept.split('\n').length}, with ${formatCount(text.length - kept.length)} characters to go`;
  return `${kept}\n[${cut}. All of it is in ${saveLog(session.folder, node, [text])}]`;
}
