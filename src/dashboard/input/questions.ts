import type { Binding } from '../../../widgets/bindings.ts';
import { QuestionView, type Question } from '../../../widgets/panes/question-view.ts';
import type { Line } from '../../../widgets/text/line.ts';
import type { Plan } from '../../plan/model.ts';
import type { Intent } from '../../protocol/intents.ts';
import type { Answer, QuestionSpec } from '../../protocol/questions.ts';
import type { SessionState } from '../../session/state.ts';
import { PLAN_ANSWERS, parseAnswer, type TypedAnswer } from '../../session/typed.ts';
import { ALL_READS, CUSTOM_PROMPT, commandsOfAll, offerOfAll } from '../../session/wording.ts';
import type { Dialogs } from './dialogs.ts';

const FORMATS: Partial<Record<QuestionSpec['kind'], Question['format']>> = {
  command: 'command',
  write: 'diff',
  plan: 'plan',
};

export interface ShownQuestion {
  question: QuestionSpec;
  view: QuestionView;
}

/** With the plan, it lists the commands that "all" would approve. */
export function showQuestion(question: QuestionSpec, plan?: Plan): ShownQuestion {
  const { kind, asker, notes, warnings, prompt, subject, options = [], always, reads, all = 0 } = question;
  const ofAll = plan && all > 1 ? commandsOfAll(plan) : [];
  const commands = ofAll.filter(({ command }) => command !== subject);
  const heading = `${offerOfAll(ofAll.length)}${commands.length < ofAll.length ? '. The others' : ''}`;
  const view = new QuestionView({
    asker,
    notes,
    warnings,
    subject,
    format: FORMATS[kind] ?? 'text',
    menu: kind === 'choice' ? { title: prompt, entries: [CUSTOM_PROMPT, ...options] } : undefined,
    batch: commands.length ? { heading, commands } : undefined,
    offers: [
      ...(always ? [`"always" (a) allows ${always}`] : []),
      ...(reads ? [`"reads" (r) allows ${ALL_READS}`] : []),
    ],
  });
  return { question, view };
}

export function pagingKey<Context>(viewOf: (context: Context) => QuestionView | undefined): Binding<Context> {
  return {
    keys: ['pageup', 'pagedown'],
    about: 'Scroll a long command, diff or plan',
    hint: 'scroll',
    when: (context) => viewOf(context)?.overflows === true,
    run: (context, key) => viewOf(context)?.turnPage(key === 'pageup' ? -1 : 1),
  };
}

export interface OpenQuestion extends ShownQuestion {
  settle(answer: Answer): void;
}

/** The question that is up: one of the dashboard's own, or else the engine's oldest. */
export class QuestionPrompts {
  private own?: OpenQuestion;
  private fromEngine?: OpenQuestion;
  private typingFor?: OpenQuestion;

  constructor(
    private readonly state: SessionState,
    private readonly dialogs: Dialogs,
    private readonly send: (intent: Intent) => void,
    private readonly editFile: (file: string) => Promise<boolean>,
  ) {}

  get current(): OpenQuestion | undefined {
    const { question } = this.state;
    if (question !== this.fromEngine?.question) {
      this.fromEngine = question && {
        ...showQuestion(question, this.state.plan),
        settle: (answer) => this.send({ type: 'answer', id: question.id, answer }),
      };
    }
    return this.own ?? this.fromEngine;
  }

  /** A question of the dashboard's own. If it is cancelled, the answer is `nobody`. */
  ask(question: QuestionSpec): Promise<Answer> {
    this.cancelOwn();
    return new Promise((resolve) => {
      const settle = (answer: Answer): void => {
        this.own = undefined;
        resolve(answer);
      };
      this.own = { ...showQuestion(question), settle };
    });
  }

  /** A yes or no. Undefined if it is cancelled. */
  async confirm(question: Omit<QuestionSpec, 'kind'>): Promise<boolean | undefined> {
    const { kind } = await this.ask({ kind: 'action', ...question });
    return kind === 'nobody' ? undefined : kind === 'yes';
  }

  /** False if there was none. */
  cancelOwn(): boolean {
    const { own } = this;
    own?.settle({ kind: 'nobody' });
    return own !== undefined;
  }

  /** False if the line is no answer. With a menu's custom prompt selected, a sentence is that prompt. */
  answer(asked: OpenQuestion, line: string): boolean {
    const { question, view } = asked;
    const isCustomPrompt = question.kind === 'choice' && view.choice === 0 && /\S\s+\S/.test(line);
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

  private async takeText(asked: OpenQuestion): Promise<void> {
    const { kind, subject, file } = asked.question;
    if (file !== undefined) {
      if (await this.editFile(file)) asked.settle({ kind: 'text', text: PLAN_ANSWERS.edited });
      return;
    }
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
