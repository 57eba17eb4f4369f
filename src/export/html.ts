import type { Archive } from '../client/archive.ts';
import type { Plan, Step, Task } from '../plan/model.ts';
import { tally } from '../plan/queries.ts';
import { displayTitle } from '../plan/title.ts';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import type { NodeStatus } from '../protocol/nodes.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { firstLineOf, reportOutlineOf } from '../report/outline.ts';
import type { SessionState } from '../session/state.ts';
import { STEP_MARKS, countMarks, describeDone, markOfStep, markOfTask } from '../session/step-marks.ts';
import { jobTimeline } from '../session/timeline.ts';
import type { LogEntry } from '../client/log.ts';
import { agentOf, nodesUnder, type TreeNode } from '../session/tree.ts';
import { nodeStatusOf } from '../session/turn.ts';
import { MARKS, callNameOf, closingParts, describeProgress, doubtOf, splitNotice } from '../session/wording.ts';
import { filesOfSession, checkLabelOf, durationOf, expandedText, headline, markWordsOf } from './facts.ts';
import { htmlJobs, htmlReport, htmlStepMark, htmlTicks } from './html-report.ts';
import { STYLE } from './html-style.ts';
import { Markup, each, markup, prose, streamed, type MarkupStream } from './markup.ts';

const DIFF_LINES = [
  [/^(?:@@|diff |--- [a/]|\+\+\+ [b/])/, 'hunk'],
  [/^\+/, 'added'],
  [/^-/, 'removed'],
] as const;

function htmlMark(status: NodeStatus): Markup {
  return markup`<span class="mark ${status}" role="img" aria-label="${status}" title="${status}">${MARKS[status]}</span>`;
}

function diffLine(line: string): Markup {
  return markup`<span class="${DIFF_LINES.find(([start]) => start.test(line))?.[1] ?? ''}">${line}\n</span>`;
}

function codeLine(line: string): Markup {
  const [, number, text = line] = /^\s*(\d+)\t(.*)$/.exec(line) ?? [];
  return markup`<span><i>${number}</i>${text}\n</span>`;
}

function body(node: TreeNode, archive: Archive): Markup | undefined {
  const text = expandedText(node, archive);
  if (!text) return undefined;
  if (node.view === 'markdown') return prose(text);
  const drawLine = node.view === 'diff' ? diffLine : node.view === 'code' ? codeLine : undefined;
  return markup`<pre>${drawLine ? markup`<div class="lines">${text.split('\n').map(drawLine)}</div>` : text}</pre>`;
}

/** What a reviewer came for starts open: the structure, the diffs, and whatever went wrong. */
function startsOpen({ children, view, status }: TreeNode): boolean {
  return children.length > 0 || view === 'diff' || status === 'failed' || status === 'unknown';
}

function treeRow(node: TreeNode, archive: Archive): Markup | MarkupStream {
  const { id, kind, status, summary, progress, children } = node;
  const note = [summary, progress && describeProgress(progress)].filter(Boolean).join(' · ');
  const line = markup`${htmlMark(status)}<span class="name ${kind}" id="row-${id}">${callNameOf(node)}</span><span class="told">${note}</span><span class="time">${durationOf(node)}</span>`;
  const shown = body(node, archive);
  if (!shown && !children.length) return markup`<div class="row">${line}</div>\n`;
  const inside = each(children, (child) => treeRow(child, archive));
  return streamed`<details${startsOpen(node) && ' open'}><summary class="row">${line}</summary><div class="inside">${shown}${inside}</div></details>\n`;
}

const LANES = [
  ['subtask', 'Subtasks'],
  ['agent', 'Agents'],
  ['operation', 'Operations'],
  ['tool_use', 'Tools'],
] as const;

/** Puts nodes that overlap in time on separate lines. They come in the order of their starts. */
function stack(nodes: TreeNode[]): TreeNode[][] {
  const lines: { end: number; nodes: TreeNode[] }[] = [];
  for (const node of nodes) {
    const free = lines.find(({ end }) => end <= node.startTime);
    const line = free ?? { end: 0, nodes: [] };
    if (!free) lines.push(line);
    line.end = node.endTime ?? Infinity;
    line.nodes.push(node);
  }
  return lines.map((line) => line.nodes);
}

/** Each turn has its own scale, since turns may be days apart. Running nodes end at `now`. */
function timeline(turn: TreeNode, now: number): MarkupStream {
  const nodes = [...nodesUnder(turn.children)].sort((a, b) => a.startTime - b.startTime);
  const end = turn.endTime ?? now;
  const span = Math.max(1, end - turn.startTime);
  const share = (ms: number): string => ((100 * Math.max(0, ms)) / span).toFixed(2);
  const bar = (node: TreeNode): Markup => {
    const left = share(node.startTime - turn.startTime);
    const width = share(Math.min(node.endTime ?? end, end) - node.startTime);
    const title = [node.name, node.status, durationOf(node)].filter(Boolean).join(' · ');
    return markup`<a class="bar ${node.status}" href="#row-${node.id}" title="${title}" style="left:${left}%;width:${width}%">${Number(width) > 6 && node.name}</a>`;
  };
  const lanes = LANES.flatMap(([kind, label]) =>
    stack(nodes.filter((node) => node.kind === kind)).map(
      (line, index) => streamed`<span>${index === 0 && label}</span><div class="lane">${each(line, bar)}</div>\n`,
    ),
  );
  return streamed`<h3>${turn.name}</h3><div class="timeline">${each(lanes, (lane) => lane)}${htmlTicks(span)}</div>`;
}

function section<Item>(
  title: string,
  items: Iterable<Item> & { length: number },
  draw: (item: Item) => Markup | MarkupStream,
  aside?: Markup,
): MarkupStream | undefined {
  if (!items.length) return undefined;
  return streamed`<section id="${title.toLowerCase()}"><header><h2>${title}</h2>${aside}</header><div class="content">${each(items, draw)}</div></section>\n`;
}

function planStep(plan: Plan, step: Step): Markup {
  const mark = markOfStep(plan, step);
  const check = step.check !== null && markup`<small>${checkLabelOf(step)} <code>${step.check}</code></small>`;
  const words = markup`<small class="${mark}">${markWordsOf(plan, step)}</small>`;
  return markup`<div class="item step">${htmlStepMark(mark)}<span><span class="id">${step.id}</span> ${displayTitle(step)} ${words}${check}</span></div>\n`;
}

function planTask(plan: Plan, task: Task): Markup {
  const { done, total } = tally([task]);
  const mark = markOfTask(plan, task);
  const aside = task.steps.length ? `${done}/${total}` : STEP_MARKS[mark].words;
  return markup`<div class="item">${htmlStepMark(mark)}<b>${displayTitle(task)}</b><span class="time">${aside}</span></div>${task.steps.map((step) => planStep(plan, step))}`;
}

function planSection(plan: Plan): MarkupStream | undefined {
  const { done, total } = tally(plan.tasks);
  const progress = markup`<span><progress value="${done}" max="${total}"></progress> ${[`${done}/${total}`, describeDone(countMarks(plan))].filter(Boolean).join(' · ')}</span>`;
  return section('Plan', plan.tasks, (task) => planTask(plan, task), progress);
}

/** The id of the first node that has each key. */
function firstNodesBy({ tree }: SessionState, keysOf: (node: TreeNode) => string[]): Map<string, string> {
  const first = new Map<string, string>();
  for (const node of tree.nodes.values()) for (const key of keysOf(node)) if (!first.has(key)) first.set(key, node.id);
  return first;
}

function reportSection(state: SessionState, facts?: BranchFacts): Markup | undefined {
  const outline = state.record.launch && reportOutlineOf(state, { facts });
  if (!outline) return undefined;
  const firstNodes = firstNodesBy(state, ({ stepId = '' }) => [stepId]);
  const jobs = jobTimeline(state);
  return markup`${htmlReport(outline, firstNodes)}${jobs && htmlJobs(jobs, firstNodes)}`;
}

function filesSection(archive: Archive): MarkupStream | undefined {
  const firstNodes = firstNodesBy(archive.view.state, ({ files = [] }) => files.map(({ path }) => path));
  return section(
    'Files',
    [...filesOfSession(archive)],
    ([path, change]) =>
      markup`<div class="item"><a class="name" href="#row-${firstNodes.get(path)}">${path}</a><span class="time">${change}</span></div>\n`,
  );
}

function logEntry(entry: LogEntry): Markup {
  switch (entry.kind) {
    case 'report':
      return markup`<p class="notice">${firstLineOf(entry.outline)}</p>\n`;
    case 'user':
      return markup`<div class="user">${entry.text}</div>\n`;
    case 'reply': {
      const { text, reasoning } = entry;
      return markup`${reasoning && markup`<details class="reasoning"><summary>Reasoning</summary>${prose(reasoning)}</details>`}${prose(text)}\n`;
    }
    case 'command': {
      const { id, status, command, summary } = entry.node;
      return markup`<a class="row" href="#row-${id}">${htmlMark(status)}<span class="name">$ ${command}</span><span class="told">${agentOf(entry.node)}${summary}</span></a>\n`;
    }
    case 'notice': {
      const { words, diff } = splitNotice(entry.text);
      return markup`<p class="notice ${entry.level}">${words}</p>${diff && markup`<pre><div class="lines">${diff.split('\n').map(diffLine)}</div></pre>`}\n`;
    }
    case 'closing': {
      const { turn } = entry;
      const doubt = doubtOf(turn);
      return markup`<div class="item closing">${doubt ? htmlStepMark(doubt) : htmlMark(nodeStatusOf(turn.status))}<span>${[...closingParts(turn), turn.reason].filter(Boolean).join(' · ')}</span></div>\n`;
    }
  }
}

/** One page that needs nothing else. It has no script, and its policy forbids any, and any request. */
export function htmlOf(archive: Archive, facts?: BranchFacts): Iterable<string> {
  const { state, transcript } = archive.view;
  const { title, status, plan, tree, updatedAt } = state;
  const busyTurns = tree.roots.filter(({ children }) => children.length);
  const timelines = section('Timeline', busyTurns, (turn) => timeline(turn, updatedAt));
  const expandAll = markup`<label><input type="checkbox" id="expand"> Expand all</label>`;
  return streamed`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${title} · Wilk</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
<h1>${title}</h1>
<p class="headline"><b class="pill ${status}">${MARKS[status]} ${status}</b>${headline(state).map((fact) => markup`<span>${fact}</span>`)}</p>
${reportSection(state, facts)}<div class="overview">${plan && planSection(plan)}${filesSection(archive)}</div>
${timelines}
${section('Tasks', tree.roots, (turn) => treeRow(turn, archive), expandAll)}
${section('Log', transcript.entries, logEntry)}
<footer>Session ${state.id} · exported by Wilk ${WILK_VERSION}</footer>
</main>
</body>
</html>
`.pieces();
}
