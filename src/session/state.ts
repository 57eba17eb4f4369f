import type { Plan } from '../plan/model.ts';
import type { TurnStatus, Event, EventOf, Mode } from '../protocol/events.ts';
import { isLead } from '../protocol/conversations.ts';
import type { Usage } from '../protocol/messages.ts';
import type { Run } from '../protocol/run-events.ts';
import { LiveState } from './live-state.ts';
import { RunRecord } from './run-record.ts';
import { foldPlan, foldRun } from './run.ts';
import { countMarks } from './step-marks.ts';
import { StepStarts } from './undo.ts';
import { Tree, isBusy } from './tree.ts';
import { addUsage, noUsage, noteFiles, nodeStatusOf, type RecordedTurn } from './turn.ts';
import { WaitingTimes } from './waiting.ts';

export type Question = EventOf<'question'>;

/** The fold that the engine and every viewer share. It copies recorded statuses, and runs no machine. */
export class SessionState {
  seq = 0;
  /** The journal's format, as of its latest `session` event. */
  format = 0;
  id = '';
  cwd = '';
  folderId?: string;
  createdAt = 0;
  updatedAt = 0;
  mode?: Mode;
  plan?: Plan;
  run: Run = { status: 'idle', attempts: {} };
  /** How full the main conversation is. */
  context?: { tokens: number; window?: number };
  queue: EventOf<'queued'>[] = [];
  readonly record = new RunRecord();
  readonly tree = new Tree();
  readonly live = new LiveState();
  readonly turns: RecordedTurn[] = [];
  /** Unanswered, oldest first. */
  readonly questions = new Map<string, Question>();
  readonly usage = noUsage();
  readonly usageByAgent = new Map<string, Usage>();
  /** Of the user's project, which is all that undo changes. */
  readonly checkpoints: EventOf<'checkpoint' | 'restored'>[] = [];
  /** An undo or redo that has begun and not ended. */
  restoring?: EventOf<'restoring'>;
  /** By conversation. */
  readonly acpSessions = new Map<string, EventOf<'acp_session'>>();
  /** The other agents that have been seen to act without asking. */
  readonly unaskedBy = new Set<string>();
  /** The open nodes whose files are thrown away. */
  private readonly throwaways = new Set<string>();
  readonly reopenings: EventOf<'reopened'>[] = [];
  readonly rewinds: EventOf<'rewound'>[] = [];
  readonly stepStarts = new StepStarts();
  private readonly waits = new WaitingTimes();
  private givenTitle?: string;

  get title(): string {
    return this.givenTitle ?? this.turns[0]?.node.name ?? '';
  }

  /** The newest turn, ended or not. */
  get turn(): RecordedTurn | undefined {
    return this.turns.at(-1);
  }

  get isWorking(): boolean {
    return this.turn !== undefined && isBusy(this.turn);
  }

  /** Whether the newest turn is a run of the plan. */
  get isRunTurn(): boolean {
    return this.turn !== undefined && this.record.launch?.turn === this.turn.node.id;
  }

  /** Whether a run that works several steps at once is under way. */
  get isSideBySide(): boolean {
    return this.run.status === 'running' && (this.record.launch?.jobs ?? 0) > 1;
  }

  get liveJobs(): number {
    return [...this.tree.unfinished].filter(({ jobId }) => jobId !== undefined).length;
  }

  get hasLiveJobs(): boolean {
    return this.liveJobs > 0;
  }

  /** The question that is on screen. The others wait behind it. */
  get question(): Question | undefined {
    return this.questions.values().next().value;
  }

  get status(): TurnStatus {
    return this.turn?.status ?? 'completed';
  }

  /** After a turn that ended early, queued messages wait for the user. */
  get hasWorkAhead(): boolean {
    return this.isWorking || (this.queue.length > 0 && this.status !== 'interrupted' && this.status !== 'stopped');
  }

  apply(event: Event): void {
    this.seq = event.seq;
    this.updatedAt = event.time;
    this.live.clearCommitted(event);
    this.stepStarts.apply(event);
    this.record.apply(event, this);
    this.run = foldRun(this.run, event);
    switch (event.type) {
      case 'session':
        this.followPlanTo(event.cwd);
        Object.assign(this, { id: event.id, cwd: event.cwd, folderId: event.folderId, format: event.version });
        this.createdAt ||= event.time;
        break;
      case 'renamed':
        this.givenTitle = event.title;
        break;
      case 'rewound':
        // Another agent can't forget, so it starts afresh from what is left.
        this.acpSessions.clear();
        this.rewinds.push(event);
        this.context = undefined;
        break;
      case 'mode':
        this.mode = event.mode;
        break;
      case 'turn_opened':
        this.openTurn(event);
        break;
      case 'turn':
        this.moveTurn(event);
        break;
      case 'node_opened':
        this.tree.open(event);
        if (event.isThrowaway || this.throwaways.has(event.parent)) this.throwaways.add(event.id);
        break;
      case 'node':
        this.tree.move(event);
        if (event.unaskedBy) this.unaskedBy.add(event.unaskedBy);
        if (event.files && this.turn && !this.throwaways.has(event.id)) noteFiles(this.turn.files, event.files);
        if (!isBusy(event)) this.throwaways.delete(event.id);
        break;
      case 'question':
        this.questions.set(event.id, event);
        break;
      case 'answer':
        this.questions.delete(event.id);
        break;
      case 'plan':
      case 'plan_revised':
      case 'plan_item':
        this.plan = foldPlan(this.plan, event);
        if (this.turn) this.turn.touchedPlan = true;
        break;
      case 'message':
        if (isLead(event.agent) && event.role === 'assistant' && event.text.trim() && this.turn)
          this.turn.reply = (event.continues ? this.turn.reply : '') + event.text;
        break;
      case 'usage':
        this.countUsage(event);
        break;
      case 'compaction':
        if (isLead(event.agent)) this.context = { ...this.context, tokens: event.tokens };
        break;
      case 'queued':
        this.queue.push(event);
        break;
      case 'unqueued':
        this.queue = this.queue.filter(({ seq }) => seq !== event.entry);
        break;
      case 'checkpoint':
        if (event.workspace === undefined) this.checkpoints.push(event);
        break;
      case 'restoring':
        this.restoring = event;
        break;
      case 'restored':
        this.restoring = undefined;
        this.checkpoints.push(event);
        break;
      case 'acp_session':
        this.acpSessions.set(event.agent, event);
        break;
      case 'reopened':
        this.reopenings.push(event);
        break;
      case 'run':
      case 'branch':
      case 'branch_work':
      case 'step_work':
      case 'notice':
        break;
    }
    this.waits.follow(this);
  }

  /** The plan's file moves with the project's folder. */
  private followPlanTo(cwd: string): void {
    const { plan } = this;
    if (cwd !== this.cwd && plan?.source?.path.startsWith(`${this.cwd}/`))
      this.plan = { ...plan, source: { ...plan.source, path: cwd + plan.source.path.slice(this.cwd.length) } };
  }

  private openTurn({ id, title, status, time }: EventOf<'turn_opened'>): void {
    if (this.turn) this.turn.reply = '';
    const node = this.tree.open({ id, kind: 'task', name: title, status: nodeStatusOf(status), time });
    this.turns.push({ node, status, files: new Map(), usage: noUsage(), reply: '' });
  }

  private moveTurn({ type: _type, id, status, seq, time, ...facts }: EventOf<'turn'>): void {
    const turn = this.turns.findLast(({ node }) => node.id === id);
    if (turn) Object.assign(turn, { status, ...facts });
    if (turn?.touchedPlan && this.plan && !isBusy(turn)) turn.marks = countMarks(this.plan);
    this.tree.move({ type: 'node', id, seq, time, status: nodeStatusOf(status) });
  }

  private countUsage({ agent, usage, window, context }: EventOf<'usage'>): void {
    const tokens = usage.input + usage.output;
    const ofAgent = this.usageByAgent.get(agent) ?? noUsage();
    this.usageByAgent.set(agent, ofAgent);
    for (const total of [this.usage, ofAgent, this.turn?.usage]) if (total) addUsage(total, usage);
    for (const node of [this.turn?.node, this.tree.nodes.get(agent)])
      if (node) node.tokens = (node.tokens ?? 0) + tokens;
    if (isLead(agent) && context !== null) this.context = { tokens: context ?? tokens, window };
  }
}
