import type { Line } from '../../../widgets/text/line.ts';
import type { Answer, QuestionSpec } from '../../protocol/questions.ts';
import type { SessionState } from '../../session/state.ts';
import { parseAnswer, type TypedAnswer } from '../../session/typed.ts';
import type { Dialogs } from './dialogs.ts';
import { QuestionView } from './question-view.ts';

export interface Asked {
  view: QuestionView;
  settle(answer: Answer): void;
}

/** The question that is up: one of the dashboard's own, or else the engine's oldest. */
export class Questions {
  private own?: Asked;
  private engines?: Asked;
  private typingFor?: Asked;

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

  /** A yes or no of the dashboard's own. Undefined if it is cancelled. */
  confirm(question: Omit<QuestionSpec, 'kind'>): Promise<boolean | undefined> {
    this.cancelOwn();
    return new Promise((resolve) => {
      const settle = ({ kind }: Answer): void => {
        this.own = undefined;
        resolve(kind === 'nobody' ? undefined : kind === 'yes');
      };
      this.own = { view: new QuestionView({ kind: 'action', ...question }), settle };
    });
  }

  /** False if there was none. */
  cancelOwn(): boolean {
    const { own } = this;
    own?.settle({ kind: 'nobody' });
    return own !== undefined;
  }

  /** False if the line is no answer. With a menu's custom prompt selected, a sentence is that prompt. */
  answer(asked: Asked, line: string): boolean {
    const { question, choice } = asked.view;
    const isCustomPrompt = question.kind === 'choice' && choice === 0 && /\S\s+\S/.test(line);
    const answer: TypedAnswer | undefined = isCustomPrompt
      ? { kind: 'text', text: line.trim() }
      : parseAnswer(line, question);
    if (answer?.kind === 'more') void this.takeText(asked);
    else if (answer) asked.settle(answer);
    return answer !== undefined;
  }

  /** Closes an edit whose question has been answered elsewhere. True if it did. */
  dropStaleEdit(): boolean {
    if (!this.dialogs.current?.isAnswer || this.typingFor === this.current) return false;
    this.dialogs.close();
    return true;
  }

  private async takeText(asked: Asked): Promise<void> {
    const { kind, subject } = asked.view.question;
    const above = (width: number): Line[] => [[], ...asked.view.cautions(width)];
    const typed =
      kind === 'command'
        ? this.dialogs.ask('Edit $', { initial: subject, hint: 'run', above, isAnswer: true })
        : this.dialogs.ask('Your prompt:', { placeholder: subject, hint: 'send', isAnswer: true });
    this.typingFor = asked;
    const text = await typed;
    if (text) asked.settle({ kind: 'text', text });
  }
}
