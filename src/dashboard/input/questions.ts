import type { Line } from '../../../widgets/text/line.ts';
import type { Answer, QuestionSpec } from '../../protocol/questions.ts';
import type { SessionState } from '../../session/state.ts';
import { parseAnswer } from '../../session/typed.ts';
import type { Dialog, Dialogs } from './dialogs.ts';
import { QuestionView } from './question-view.ts';

export interface Asked {
  view: QuestionView;
  settle(answer: Answer): void;
}

/** The question that is up: one of the dashboard's own, or else the engine's oldest. */
export class Questions {
  private own?: Asked;
  private engines?: Asked;
  private typingFor?: { asked: Asked; dialog?: Dialog };

  constructor(
    private readonly state: SessionState,
    private readonly dialogs: Dialogs,
    private readonly sendAnswer: (id: string, answer: Answer) => void,
  ) {}

  get current(): Asked | undefined {
    const { question } = this.state;
    if (question !== this.engines?.view.question) {
      this.engines = question && {
        view: new QuestionView(question),
        settle: (answer) => this.sendAnswer(question.id, answer),
      };
    }
    return this.own ?? this.engines;
  }

  /** A yes or no of the dashboard's own. */
  confirm(question: Omit<QuestionSpec, 'kind'>): Promise<boolean> {
    this.declineOwn();
    return new Promise((resolve) => {
      const settle = ({ kind }: Answer): void => {
        this.own = undefined;
        resolve(kind === 'yes');
      };
      this.own = { view: new QuestionView({ kind: 'action', ...question }), settle };
    });
  }

  /** False if there was none. */
  declineOwn(): boolean {
    const { own } = this;
    own?.settle({ kind: 'no' });
    return own !== undefined;
  }

  /** False if the line is no answer. */
  answer(asked: Asked, line: string): boolean {
    const answer = parseAnswer(line, asked.view.question);
    if (answer?.kind === 'more') void this.takeText(asked);
    else if (answer) asked.settle(answer);
    return answer !== undefined;
  }

  /** Closes an edit whose question has been answered elsewhere. True if it did. */
  dropStaleEdit(): boolean {
    const { asked, dialog } = this.typingFor ?? {};
    if (!dialog || dialog !== this.dialogs.current || asked === this.current) return false;
    this.dialogs.close();
    return true;
  }

  private async takeText(asked: Asked): Promise<void> {
    const { kind, subject } = asked.view.question;
    const above = (width: number): Line[] => [[], ...asked.view.cautions(width)];
    const typed =
      kind === 'command'
        ? this.dialogs.ask('Edit $', { initial: subject, hint: 'run', above })
        : this.dialogs.ask('Your prompt:', { placeholder: subject, hint: 'send' });
    this.typingFor = { asked, dialog: this.dialogs.current };
    const text = await typed;
    if (text) asked.settle({ kind: 'text', text });
  }
}
