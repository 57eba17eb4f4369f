import type { LoggedView } from '../../client/logged-view.ts';
import type { Plan, Step, Task } from '../../plan/model.ts';
import { tally } from '../../plan/queries.ts';
import { WILK_VERSION } from '../../protocol/version.ts';
import type { SessionState } from '../../session/state.ts';
import type { LogEntry } from '../../session/transcript.ts';
import { agentOf } from '../../session/tree.ts';
import { nodeStatusOf } from '../../session/turn.ts';
import { AS_NODE_STATUS, MARKS, closingParts } from '../../session/wording.ts';
import { changedFiles, headline, proofOf } from './facts.ts';
import { STYLE } from './html-style.ts';
import { timeline } from './html-timeline.ts';
import { mark, treeRow } from './html-tree.ts';
import { Markup, markup, prose } from './markup.ts';

function section(title: string, content: Markup[], aside?: Markup): Markup | undefined {
  if (!content.length) return undefined;
  return markup`<section id="${title.toLowerCase()}"><header><h2>${title}</h2>${aside}</header><div class="content">${content}</div></section>\n`;
}

function planStep(step: Step): Markup {
  const proof =
    step.check !== null &&
    markup`<small class="${step.verified && 'completed'}">${proofOf(step)} <code>${step.check}</code></small>`;
  const blocked = step.status === 'BLOCKED' && markup`<small>blocked</small>`;
  return markup`<div class="item step">${mark(AS_NODE_STATUS[step.status])}<span>${step.description} ${blocked}${proof}</span></div>\n`;
}

function planTask(task: Task): Markup {
  const { done, total } = tally([task]);
  return markup`<div class="item">${mark(AS_NODE_STATUS[task.status])}<b>${task.title}</b><span class="time">${done}/${total}</span></div>${task.steps.map(planStep)}`;
}

function planSection({ tasks }: Plan): Markup | undefined {
  const { done, total } = tally(tasks);
  return section(
    'Plan',
    tasks.map(planTask),
    markup`<span><progress value="${done}" max="${total}"></progress> ${done}/${total}</span>`,
  );
}

function fileItems(state: SessionState): Markup[] {
  const firstRows = new Map<string, string>();
  for (const { id, files = [] } of [...state.tree.nodes.values()].reverse())
    for (const { path } of files) firstRows.set(path, id);
  return [...changedFiles(state)].map(
    ([path, change]) =>
      markup`<div class="item"><a class="name" href="#row-${firstRows.get(path)}">${path}</a><span class="time">${change}</span></div>\n`,
  );
}

function logEntry(entry: LogEntry): Markup {
  switch (entry.kind) {
    case 'user':
      return markup`<div class="user">${entry.text}</div>\n`;
    case 'reply': {
      const { text, reasoning } = entry;
      return markup`${reasoning && markup`<details class="reasoning"><summary>Reasoning</summary>${prose(reasoning)}</details>`}${prose(text)}\n`;
    }
    case 'command': {
      const { id, status, command, summary } = entry.node;
      return markup`<a class="row" href="#row-${id}">${mark(status)}<span class="name">$ ${command}</span><span class="told">${agentOf(entry.node)}${summary}</span></a>\n`;
    }
    case 'notice':
      return markup`<p class="notice ${entry.level}">${entry.text}</p>\n`;
    case 'closing': {
      const { turn } = entry;
      return markup`<div class="item closing">${mark(nodeStatusOf(turn.status))}<span>${[...closingParts(turn), turn.reason].filter(Boolean).join(' · ')}</span></div>\n`;
    }
  }
}

/** One page that needs nothing else. It has no script, and its policy forbids any, and any request. */
export function htmlOf({ state, transcript }: LoggedView): string {
  const { title, status, plan, tree, updatedAt } = state;
  return markup`<!doctype html>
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
<div class="overview">${plan && planSection(plan)}${section('Files', fileItems(state))}</div>
${section(
  'Timeline',
  tree.roots.flatMap((turn) => timeline(turn, updatedAt) ?? []),
)}
${section('Tasks', tree.roots.map(treeRow), markup`<label><input type="checkbox" id="expand"> Expand all</label>`)}
${section('Log', transcript.entries.map(logEntry))}
<footer>Session ${state.id} · exported by Wilk ${WILK_VERSION}</footer>
</main>
</body>
</html>
`.source;
}
