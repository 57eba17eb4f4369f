import MarkdownIt from 'markdown-it';
import type { Archive } from '../client/archive.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan, Step, Task } from '../plan/model.ts';
import { tally } from '../plan/queries.ts';
import { displayTitle } from '../plan/title.ts';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import { reportMarkdown } from '../report/markdown.ts';
import { firstLineOf, reportOutlineOf } from '../report/outline.ts';
import { STEP_MARKS, countMarks, describeDone, markOfStep, markOfTask, type StepMark } from '../session/step-marks.ts';
import type { LogEntry } from '../client/log.ts';
import { agentOf, type TreeNode } from '../session/tree.ts';
import { MARKS, callNameOf, closingMark, closingParts } from '../session/wording.ts';
import { backticksAround } from '../text/format.ts';
import { escapeMarkdown as escape, fenced } from '../text/markdown.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';
import { filesOfSession, checkLabelOf, durationOf, expandedText, headline, markWordsOf } from './facts.ts';

const parser = new MarkdownIt({ html: true });

const prefixed = (text: string, prefix: string): string => text.replace(/^/gm, prefix);

function code(text: string): string {
  const line = oneLine(text);
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

/** A block quote closes any fence or list that the text leaves open. Text with HTML, or an image that a reader would fetch, is not rendered. */
function quoted(message: string): string {
  const text = sanitise(message).trim();
  const quote = prefixed(text, '> ');
  const tokens = parser.parse(quote, {}).flatMap((token) => [token, ...(token.children ?? [])]);
  const isLive = tokens.some(
    ({ type, content }) => type.startsWith('html') || (type === 'inline' && content.includes('![')),
  );
  return isLive ? prefixed(fenced(text), '> ') : quote;
}

function checklist(plan: Plan): string {
  const item = ({ status }: Task | Step, text: string, notes: (string | false)[]): string =>
    `- [${status === 'COMPLETED' ? 'x' : ' '}] ${[text, ...notes].filter(Boolean).join(' · ')}`;
  const marked = (mark: StepMark, words = STEP_MARKS[mark].words): string | false =>
    mark !== 'todo' && `${STEP_MARKS[mark].symbol} ${words}`;
  const stepItem = (step: Step, text: string): string =>
    item(step, text, [
      step.check !== null && `${checkLabelOf(step)} ${code(step.check)}`,
      marked(markOfStep(plan, step), markWordsOf(plan, step)),
    ]);
  return plan.tasks
    .flatMap((task) => {
      const title = `**${escape(displayTitle(task))}**`;
      if (!task.steps.length) return stepsOf(task).map((step) => stepItem(step, title));
      const steps = task.steps.map((step) => `  ${stepItem(step, escape(displayTitle(step)))}`);
      return [item(task, title, [marked(markOfTask(plan, task))]), ...steps];
    })
    .join('\n');
}

function* treeItem(node: TreeNode, archive: Archive, indent: string): Generator<string> {
  const facts = [node.status === 'completed' ? '' : node.status, escape(node.summary ?? ''), durationOf(node)];
  yield `${prefixed(`- ${MARKS[node.status]} ${[code(callNameOf(node)), ...facts].filter(Boolean).join(' · ')}`, indent)}\n`;
  const body = expandedText(node, archive);
  if (body) yield `${prefixed(fenced(body, node.view === 'diff' ? 'diff' : 'text'), `${indent}  `)}\n`;
  for (const child of node.children) yield* treeItem(child, archive, `${indent}  `);
}

function logEntry(entry: LogEntry): string {
  switch (entry.kind) {
    case 'report':
      return `*${escape(firstLineOf(entry.outline))}*`;
    case 'user':
      return `**User**\n\n${quoted(entry.text)}`;
    case 'reply': {
      const { text } = entry;
      return text.trim() && `**Wilk**\n\n${quoted(text)}`;
    }
    case 'command': {
      const { status, command, summary = status } = entry.node;
      return `${MARKS[status]} ${code(`$ ${command}`)} · ${escape(agentOf(entry.node) + summary)}`;
    }
    case 'notice':
      return entry.text.trim().includes('\n') ? fenced(sanitise(entry.text).trim()) : `*${escape(entry.text)}*`;
    case 'closing': {
      const { turn } = entry;
      return `${closingMark(turn)} ${escape([...closingParts(turn), turn.reason].filter(Boolean).join(' · '))}`;
    }
  }
}

/** The document, in pieces. */
export function* markdownOf(archive: Archive, facts?: BranchFacts): Generator<string> {
  const { state, transcript } = archive.view;
  const { plan } = state;
  const { done, total } = tally(plan?.tasks ?? []);
  const files = [...filesOfSession(archive)].map(([path, change]) => `- ${code(path)} ${change}`);
  const outline = state.record.launch && reportOutlineOf(state, { facts });
  const blocks = [
    `# ${escape(state.title)}`,
    `${MARKS[state.status]} **${state.status}** · ${escape(headline(state).join(' · '))}`,
    outline && `## Report\n\n${reportMarkdown(outline)}`,
    plan &&
      `## Plan (${done}/${total})\n\n${checklist(plan)}\n\n${describeDone(countMarks(plan)) || 'No step is done'}.`,
    files.length && `## Files\n\n${files.join('\n')}`,
    '## Log',
  ];
  yield `${blocks.filter(Boolean).join('\n\n')}\n\n`;
  for (const entry of transcript.entries) {
    const block = logEntry(entry);
    if (block) yield `${block}\n\n`;
  }
  yield state.tree.roots.length ? '## Tasks\n\n' : '## Tasks\n';
  for (const root of state.tree.roots) yield* treeItem(root, archive, '');
}
