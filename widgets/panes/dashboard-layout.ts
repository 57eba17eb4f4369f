import type { InputView } from '../editor/view.ts';
import { Group, LinesPanel, type BlessedScreen } from '../element.ts';
import type { Line } from '../text/line.ts';
import { InlineQuestion } from './inline-question.ts';
import type { PaneGrid } from './pane-grid.ts';
import type { QuestionView } from './question-view.ts';

export interface Prompt extends InputView {
  /** It gets the rows that the input leaves. */
  question?: QuestionView;
}

export interface PromptParts {
  /** Above the question: retries, queued messages and the like. */
  status: Line[];
  prompt(height: number): Prompt;
  /** Whether the question may take every row, as a drafted plan does. */
  coversPanes: boolean;
}

/** A question may take all but a few rows of each pane, and on a small screen everything. */
function roomForPrompt(rows: number): number {
  return Math.max(1, rows - (rows >= 18 ? 8 : rows >= 10 ? 3 : 0));
}

/** From the top: the header, the panes, the status, the question, the input and the footer. */
export class DashboardLayout extends Group {
  readonly question: InlineQuestion;
  private readonly header: LinesPanel;
  private readonly status: LinesPanel;
  private readonly input: LinesPanel;
  private readonly footer: LinesPanel;
  private readonly body: Group;

  constructor(
    screen: BlessedScreen,
    private readonly grid: PaneGrid,
  ) {
    super(screen, []);
    this.header = new LinesPanel(screen);
    this.status = new LinesPanel(screen);
    this.question = new InlineQuestion(screen);
    this.input = new LinesPanel(screen);
    this.footer = new LinesPanel(screen);
    this.body = new Group(screen, [grid, this.status, this.question, this.input]);
    for (const child of [this.header, this.body, this.footer]) this.append(child);
  }

  setBars(header: Line, footer: Line): void {
    this.header.setLines({ lines: [header] });
    this.footer.setLines({ lines: [footer] });
  }

  /** Stacks the parts on the footer, and gives the panes what is left. `width` is a line's, and `rows` the screen's. */
  setPrompt(parts: PromptParts, width: number, rows: number): void {
    const bar = rows >= 8 ? 1 : 0;
    this.header.place({ top: 0, height: bar });
    this.footer.place({ bottom: 0, height: bar });
    this.body.position = { top: bar, bottom: bar };

    const room = parts.coversPanes ? rows - 2 * bar : roomForPrompt(rows - 2 * bar);
    const status = parts.status.slice(0, Math.floor(room / 3));
    const prompt = parts.prompt(room - status.length);
    let bottom = this.input.stackOn(0, prompt);
    bottom = this.question.stackOn(bottom, prompt.question, width, room - status.length - bottom);
    this.grid.position = { top: 0, bottom: this.status.stackOn(bottom, { lines: status }) };
  }
}
