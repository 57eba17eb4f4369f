import { nodesUnder, type TreeNode } from '../../session/tree.ts';
import { formatDuration } from '../../text/format.ts';
import { durationOf } from './facts.ts';
import { markup, type Markup } from './markup.ts';

const LANES = [
  ['subtask', 'Subtasks'],
  ['agent', 'Agents'],
  ['operation', 'Operations'],
  ['tool_use', 'Tools'],
] as const;

/** Rows that overlap in time go on separate lines. */
function stack(rows: TreeNode[]): TreeNode[][] {
  const lines: TreeNode[][] = [];
  for (const row of rows.toSorted((a, b) => a.startTime - b.startTime)) {
    const free = lines.find((line) => (line.at(-1)?.endTime ?? Infinity) <= row.startTime);
    if (free) free.push(row);
    else lines.push([row]);
  }
  return lines;
}

/** Each turn has its own scale, since days may lie between two of them. `now` ends what is still running. */
export function timeline(turn: TreeNode, now: number): Markup | undefined {
  const rows = [...nodesUnder(turn.children)];
  if (!rows.length) return undefined;
  const end = turn.endTime ?? now;
  const span = Math.max(1, end - turn.startTime);
  const share = (ms: number): string => ((100 * Math.max(0, ms)) / span).toFixed(2);
  const bar = (row: TreeNode): Markup => {
    const [left, width] = [
      share(row.startTime - turn.startTime),
      share(Math.min(row.endTime ?? end, end) - row.startTime),
    ];
    const title = [row.name, row.status, durationOf(row)].filter(Boolean).join(' · ');
    return markup`<a class="bar ${row.status}" href="#row-${row.id}" title="${title}" style="left:${left}%;width:${width}%">${Number(width) > 6 && row.name}</a>`;
  };
  const lanes = LANES.flatMap(([kind, label]) =>
    stack(rows.filter((row) => row.kind === kind)).map(
      (line, index) => markup`<span>${index === 0 && label}</span><div class="lane">${line.map(bar)}</div>\n`,
    ),
  );
  const ticks = [0, 1, 2, 3, 4].map(
    (quarter) => markup`<span>${quarter && formatDuration((span * quarter) / 4)}</span>`,
  );
  return markup`<h3>${turn.name}</h3><div class="timeline">${lanes}<span></span><div class="ticks">${ticks}</div></div>`;
}
