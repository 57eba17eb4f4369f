import type * as acp from '@agentclientprotocol/sdk';
import type { Answer } from '../protocol/questions.ts';
import type { Question, SessionState } from '../session/state.ts';
import { reveal } from '../text/sanitise.ts';
import { diffContent, kindOf, textContent } from './calls.ts';

const NO: acp.PermissionOption = { optionId: 'no', name: 'No', kind: 'reject_once' };

function optionsFor({ kind, options = [], always }: Question): acp.PermissionOption[] {
  if (kind === 'choice')
    return [...options.map((name, at) => ({ optionId: String(at), name, kind: 'allow_once' as const })), NO];
  const forGood = always && ({ optionId: 'always', name: `Always allow ${always}`, kind: 'allow_always' } as const);
  return [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }, ...(forGood ? [forGood] : []), NO];
}

/** Undefined for a question that only a person may answer, since an editor can be set to say yes to everything. */
export function permissionRequest(
  question: Question,
  { tree }: SessionState,
  cwd: string,
): Omit<acp.RequestPermissionRequest, 'sessionId'> | undefined {
  const { id, kind, prompt, subject, asker, warnings = [], notes = [] } = question;
  if (kind === 'step' || kind === 'limit') return undefined;
  const node = tree.nodes.get(question.node ?? '');
  const remarks = [asker && `${asker} asks:`, prompt, ...warnings.map((warning) => `⚠ ${warning}`), ...notes];
  const diffs = kind === 'write' ? diffContent(subject, cwd) : [];
  const toolCall: acp.ToolCallUpdate = {
    toolCallId: node?.id ?? `question-${id}`,
    title: reveal(kind === 'command' ? subject : (node?.name ?? prompt)),
    kind: kind === 'command' ? 'execute' : node ? kindOf(node) : 'other',
    status: 'pending',
    rawInput: kind === 'command' ? { command: subject } : undefined,
    content: [
      ...textContent(reveal(remarks.filter(Boolean).join('\n'))),
      ...(diffs.length ? diffs : textContent(reveal(subject))),
    ],
  };
  return { toolCall, options: optionsFor(question) };
}

/** Anything that was not offered is no answer. */
export function answerOf(question: Question, outcome: acp.RequestPermissionOutcome | undefined): Answer {
  const chosen = outcome?.outcome === 'selected' ? outcome.optionId : undefined;
  const option = optionsFor(question).find(({ optionId }) => optionId === chosen);
  if (!option) return { kind: 'nobody' };
  return chosen === 'yes' || chosen === 'always' || chosen === 'no'
    ? { kind: chosen }
    : { kind: 'text', text: option.name };
}
