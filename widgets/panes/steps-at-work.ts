import { oneLine } from '../../src/text/sanitise.ts';
import type { BlessedScreen } from '../element.ts';
import { blank, fit, muted, span, spread, widthOf, type Line, type Span } from '../text/line.ts';
import { THEME } from '../text/style.ts';
import { runningCallLine, type RunningCall } from './call-row.ts';
import { ListPane, type ItemFacts } from './list-pane.ts';

export interface WorkRow {
  mark: Span;
  title: string;
  /** The call that is running, or else words for what the step does or waits for. */
  activity: RunningCall | Line;
  time: string;
  /** Undefined when no step has a cost. */
  cost?: string;
}

export interface WorkSource<Facts> {
  /** In the plan's order. */
  readonly activeIds: readonly string[];
  /** The step whose question is open. */
  readonly askingId: string | undefined;
  /** Follows the name in the title. */
  readonly status: Line;
  now(): number;
  /** Undefined for a step that has left the plan. */
  row(id: string): WorkRow | undefined;
  factsOf(id: string): Facts;
}

const TITLE_SHARE = 0.28;
const TIME_WIDTH = 7;
const COST_WIDTH = 8;

export function inPlanOrder(a: string, b: string): number {
  const [[taskA = 0, stepA = 0] = [], [taskB = 0, stepB = 0] = []] = [a, b].map((id) => id.split('.').map(Number));
  return taskA - taskB || stepA - stepB;
}

/** The steps that are worked side by side, a row each, in columns: title, activity, time and cost. */
export class StepsAtWork<Facts extends ItemFacts> extends ListPane<string, Facts> {
  readonly name = 'At work';

  constructor(
    screen: BlessedScreen,
    private readonly source: WorkSource<Facts>,
  ) {
    super(screen);
  }

  /** The selected step stays after it has ended, so that a message for it reaches no other. */
  private get ids(): readonly string[] {
    const { activeIds } = this.source;
    const selected = this.viewport.cursor?.item;
    return selected === undefined || activeIds.includes(selected)
      ? activeIds
      : [...activeIds, selected].sort(inPlanOrder);
  }

  override render(): void {
    if (this.layOut()) this.writeList(this.visibleLines(), this.source.status);
  }

  override followed(): string | undefined {
    return this.resolve(this.source.askingId ?? '') ?? this.ids[0];
  }

  neighbour(id: string | undefined, direction: 1 | -1): string | undefined {
    const { ids } = this;
    return id === undefined ? ids.at(direction > 0 ? 0 : -1) : ids[ids.indexOf(id) + direction];
  }

  resolve(id: string): string | undefined {
    return this.ids.includes(id) ? id : undefined;
  }

  rows(id: string): Line[] {
    const { width } = this.inner;
    const row = this.source.row(id);
    if (!row) return [[muted(`   ${id} has left the plan`)]];
    const { mark, title, activity, time, cost } = row;
    const name = fit([span(`${id} `, THEME.accent), span(oneLine(title))], Math.floor(width * TITLE_SHARE));
    const left = [mark, ...name, blank(2)];
    const right = [muted(time.padStart(TIME_WIDTH) + (cost?.padStart(COST_WIDTH) ?? ''))];
    const room = width - widthOf([...left, ...right]) - 2;
    const doing = 'name' in activity ? runningCallLine(activity, room, this.source.now()) : activity;
    return [spread([...left, ...doing], right, width)];
  }

  protected factsOf(id: string): Facts {
    return this.source.factsOf(id);
  }

  protected allItems(): string[] {
    return [...this.ids];
  }
}
