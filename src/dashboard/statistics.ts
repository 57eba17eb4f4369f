import { donut, lineChart, sparkline } from '../../widgets/charts.ts';
import { gauge } from '../../widgets/gauge.ts';
import { blank, clip, fit, muted, span, type Line } from '../../widgets/text/line.ts';
import { FLAGS, bold } from '../../widgets/text/style.ts';
import type { PackedList } from '../journal/packed-list.ts';
import { MAIN, isLead } from '../protocol/conversations.ts';
import type { Usage } from '../protocol/messages.ts';
import { MARK_STYLES } from '../report/mark-styles.ts';
import type { SessionState } from '../session/state.ts';
import { STEP_MARKS } from '../session/step-marks.ts';
import { describeTimeline, jobTimeline, type TimelineBar } from '../session/timeline.ts';
import type { TreeNode } from '../session/tree.ts';
import { addUsage, noUsage } from '../session/turn.ts';
import { workedMs } from '../session/waiting.ts';
import { formatCost, formatCount, formatDuration, formatElapsed, plural } from '../text/format.ts';
import { statusMark } from './marks.ts';

/** One model request. */
export interface RequestSize {
  time: number;
  tokens: number;
}

const MAX_ROWS = 6;
const CHART_ROWS = { least: 9, most: 20 };
const OTHER_ROWS = 17;
const SIDE_WIDTH = 26;
const POINTS = 48;

const heading = (title: string, note = ''): Line => [span(title, bold()), muted(note && `  ${note}`)];
const timeTakenBy = (call: TreeNode): number => workedMs(call);

function describeUsage({ input, output, cached, cost }: Usage): string {
  const tokens = `${formatCount(input)} in (${formatCount(cached)} cached) · ${formatCount(output)} out`;
  return cost === undefined ? tokens : `${formatCost(cost)} · ${tokens}`;
}

function sideBySide(left: Line[], right: Line[], leftWidth: number): Line[] {
  const rows = Math.max(left.length, right.length);
  return Array.from({ length: rows }, (_, row) => [
    ...fit(left[row] ?? [], leftWidth),
    blank(3),
    ...(right[row] ?? []),
  ]);
}

/** The running total at even steps of time. */
function tokensOverTime(
  { usage, createdAt }: SessionState,
  requests: PackedList<RequestSize>,
  width: number,
  height: number,
): Line[] {
  const note = describeUsage(usage);
  const last = requests.at(requests.length - 1);
  if (!last) return [heading('Tokens over time'), [muted('No model request yet.')]];
  const length = Math.max(1, last.time - createdAt);
  const times = Array.from({ length: POINTS + 1 }, (_, point) => (length * point) / POINTS);
  const added = times.map(() => 0);
  const sizes: number[] = [];
  for (const { time, tokens } of requests) {
    const point = times.findIndex((each) => time - createdAt <= each);
    if (point >= 0) added[point] = (added[point] ?? 0) + tokens;
    sizes.push(tokens);
  }
  let total = 0;
  const totals = added.map((tokens) => (total += tokens));
  const rows = Math.max(CHART_ROWS.least, Math.min(CHART_ROWS.most, height - OTHER_ROWS));
  const label = `${plural(requests.length, 'request')} by size  `;
  return [
    heading('Tokens over time', note),
    ...lineChart(times.map(length < 10_000 ? formatDuration : formatElapsed), totals, width, rows),
    [muted(label), ...sparkline(sizes, width - label.length)],
  ];
}

function contextUsed({ context }: SessionState): Line[] {
  if (!context?.window) {
    const known = context
      ? [[span(`${formatCount(context.tokens)} tokens`)], [muted('Set context_window')], [muted('to see its share.')]]
      : [];
    return [heading('Context used'), ...known];
  }
  return [
    heading('Context used', `${formatCount(context.tokens)} of ${formatCount(context.window)}`),
    ...donut(context.tokens / context.window),
  ];
}

function timeByTool(calls: readonly TreeNode[], width: number): Line[] {
  const totals = new Map<string, { ms: number; count: number }>();
  for (const call of calls) {
    const { ms = 0, count = 0 } = totals.get(call.toolName ?? '') ?? {};
    totals.set(call.toolName ?? '', { ms: ms + timeTakenBy(call), count: count + 1 });
  }
  const ranked = [...totals].sort(([, a], [, b]) => b.ms - a.ms).slice(0, MAX_ROWS);
  const longest = Math.max(1, ranked[0]?.[1].ms ?? 0);
  const rows = ranked.map(([name, { ms, count }]) => [
    ...fit([span(name)], 12),
    ...gauge(ms / longest, Math.max(4, width - 27)),
    span(formatDuration(ms).padStart(8)),
    muted(` x${count}`),
  ]);
  return [heading('Time by tool'), ...rows];
}

function slowest(calls: readonly TreeNode[], width: number): Line[] {
  const ranked: { call: TreeNode; ms: number }[] = [];
  for (const call of calls) {
    ranked.push({ call, ms: timeTakenBy(call) });
    ranked.sort((a, b) => b.ms - a.ms).splice(MAX_ROWS);
  }
  const rows = ranked.map(({ call, ms }) =>
    clip([span(`${formatDuration(ms).padStart(7)} `), statusMark(call.status), span(call.name)], width),
  );
  return [heading('Slowest calls'), ...rows];
}

function tokensByAgent({ usageByAgent, tree }: SessionState): Line[] {
  const delegated = [...usageByAgent].filter(([agent]) => !isLead(agent));
  if (!delegated.length) return [];
  // Each task or step of a run can have a conversation of its own.
  const ofLeads = noUsage();
  for (const [agent, usage] of usageByAgent) if (isLead(agent)) addUsage(ofLeads, usage);
  const rows = [...(ofLeads.input ? [[MAIN, ofLeads] as const] : []), ...delegated].map(([agent, usage]) => [
    ...fit([span(tree.nodes.get(agent)?.name ?? 'Main conversation')], 30),
    muted(describeUsage(usage)),
  ]);
  return [[], heading('Tokens by agent'), ...rows];
}

/** Each bar begins with an edge, so that it can be told from the one before without colour. */
function laneLine(bars: readonly TimelineBar[], cellsPerMs: number): Line {
  let used = 0;
  return bars.flatMap(({ id, mark, from, to }) => {
    const start = Math.max(used, Math.round(from * cellsPerMs));
    const cells = Math.round(to * cellsPerMs) - start;
    if (cells < 1) return [];
    const gap = blank(start - used);
    used = start + cells;
    const label = [`│${id} ${STEP_MARKS[mark].symbol}`, `│${id}`].find(({ length }) => length <= cells) ?? '│';
    return [gap, span(label.padEnd(cells), MARK_STYLES[mark] | FLAGS.inverse)];
  });
}

function jobsOverTime(state: SessionState, width: number): Line[] {
  const timeline = jobTimeline(state);
  if (!timeline) return [];
  const cells = width - 3;
  const lanes = timeline.lanes.map((bars, index) => [
    muted(`${index + 1} `.padStart(3)),
    ...laneLine(bars, cells / timeline.ms),
  ]);
  const axis = [muted(`   0${formatDuration(timeline.ms).padStart(cells - 1)}`)];
  return [heading('Jobs over time', describeTimeline(timeline)), ...lanes, axis, []];
}

export function statistics(
  state: SessionState,
  requests: PackedList<RequestSize>,
  width: number,
  height: number,
): Line[] {
  // A call that holds others, as a claim holds its check, would count their time twice.
  const calls = [...state.tree.nodes.values()].filter(
    ({ kind, status, children }) => kind === 'tool_use' && status !== 'skipped' && !children.length,
  );
  const isStacked = width < 70;
  const chartWidth = isStacked ? Math.max(30, width) : width - SIDE_WIDTH - 3;
  const toolsWidth = isStacked ? chartWidth : Math.floor(width / 2) - 1;
  const pair = (left: Line[], right: Line[], leftWidth: number): Line[] =>
    isStacked ? [...left, [], ...right] : sideBySide(left, right, leftWidth);
  return [
    ...jobsOverTime(state, width),
    ...pair(tokensOverTime(state, requests, chartWidth, height), contextUsed(state), chartWidth),
    [],
    ...pair(timeByTool(calls, toolsWidth), slowest(calls, isStacked ? width : width - toolsWidth - 3), toolsWidth),
    ...tokensByAgent(state),
  ];
}
