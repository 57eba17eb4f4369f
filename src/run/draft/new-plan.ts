// `wilk plan new` and `/plan`: draft, write, show, and run on a yes.
import { existsSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { replaceFile } from '../../files/replace.ts';
import { formatPlan } from '../../plan/format.ts';
import { loadPlan } from '../../plan/load.ts';
import { readDraft } from '../../plan/markdown/read.ts';
import { countsOf } from '../../plan/overview.ts';
import type { Intent } from '../../protocol/intents.ts';
import type { ConfirmRequest, Ending, Session, Turn } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { PLAN_ANSWERS } from '../../session/typed.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import { projectChecks } from '../../workspace/project-checks.ts';
import { describeWarnings, noItemsIn, readPlanBytes, readPlanFile } from '../file/read.ts';
import { prepareRun } from '../start.ts';
import { requestDraft } from './drafter.ts';
import { DEFAULT_NAME, createFile, freeNameLike, requireFreeName } from './new-file.ts';
import { withDocument } from './prompt.ts';
import type { Planner } from '../planner.ts';

const CHOICES = 'y runs it here, u unattended on a branch. n and some words ask for changes.';

type Work = (turn: Turn) => Promise<Ending>;
type Request = Extract<Intent, { type: 'new_plan' }>;

function nameOf({ project }: Session, path: string): string {
  const near = relative(project.root, path);
  return near.startsWith('..') ? path : near;
}

/** The file that the drafts go into. */
class DraftFile {
  private written?: string;

  constructor(
    private readonly session: Session,
    public path: string,
  ) {}

  get name(): string {
    return nameOf(this.session, this.path);
  }

  /** Empty if it has gone. */
  get text(): string {
    return existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
  }

  get isEdited(): boolean {
    return this.text !== this.written;
  }

  /** Replaces only its own last draft. Anything else that has that name stays, and the draft goes beside it. */
  write(text: string): void {
    if (this.written !== undefined && !this.isEdited) replaceFile(this.path, text);
    else {
      const { name, path } = this;
      this.path = freeNameLike(path);
      createFile(this.path, text);
      if (this.path !== path) inform(this.session, `${name} is left as it is, and the draft is in ${this.name}.`);
    }
    this.written = text;
  }
}

/** What there is to know of the file as it now stands, which an edit may have left unreadable. */
function summaryOf({ path, name }: DraftFile): { subject: string; notes: string[]; warnings: string[] } {
  let subject = '';
  try {
    const bytes = readPlanBytes(path, name);
    subject = bytes.toString().trimEnd();
    const reading = readPlanFile(path, name, bytes);
    if (!reading.tasks.length) throw new UsageError(noItemsIn(name));
    const notes = [`${name} · ${countsOf(loadPlan(reading, 0))}`, CHOICES];
    return { subject, notes, warnings: describeWarnings(name, reading) };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { subject, notes: [name], warnings: [error.message] };
  }
}

/** Asks until the user wants it run, wants changes (their words), or wants neither. */
async function review(
  planner: Planner,
  { session, signal }: Turn,
  file: DraftFile,
  { run }: Request,
): Promise<Work | string | undefined> {
  for (let obstacles: string[] = []; ;) {
    const { subject, notes, warnings } = summaryOf(file);
    const request: ConfirmRequest = { kind: 'plan', ruling: 'ask', prompt: 'Run this plan?', file: file.path, subject };
    const verdict = await session.confirm(
      { ...request, notes, warnings: [...new Set([...warnings, ...obstacles])] },
      signal,
    );
    if (verdict.status !== 'approved') return verdict.reason;
    const answer = verdict.approval.text;
    obstacles = [];
    if (answer === PLAN_ANSWERS.edited) continue;
    try {
      // A yes is to what was shown.
      if (summaryOf(file).subject !== subject)
        throw new UsageError(`${file.name} has changed. This is how it now reads.`);
      const unattended = answer === PLAN_ANSWERS.unattended;
      return (await prepareRun(planner, { save: true, ...run, path: file.path, unattended })).work;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      obstacles = [error.message];
    }
  }
}

function withTitle(markdown: string, goal: string): string {
  return /^\s*(?:# |---)/.test(markdown) ? markdown : `# Plan: ${oneLine(goal, 200)}\n\n${markdown}`;
}

/** A draft that names checks for the whole plan keeps those. */
function withChecks(markdown: string, checks: string[] = []): string {
  return readDraft(markdown).checks?.length ? markdown : markdown + formatPlan({ tasks: [], checks });
}

async function draftAndRun(planner: Planner, turn: Turn, request: Request, file: DraftFile): Promise<Ending> {
  const { goal, document } = request;
  const usual = request.run?.hasNoProjectChecks ? [] : projectChecks(turn.session.project.root);
  let checks: string[] | undefined = usual.map(({ command }) => command);
  let draft = await requestDraft(turn, goal, document && withDocument(document));
  while (typeof draft === 'string') {
    file.write(withChecks(withTitle(draft, goal), checks));
    const wish = await review(planner, turn, file, request);
    if (typeof wish === 'function') return wish(turn);
    if (!wish) {
      inform(turn.session, `The plan is in ${file.name}. To work through it: wilk run ${file.name}`);
      return { status: 'completed' };
    }
    // What the user took out of them stays out.
    if (file.isEdited) checks = readDraft(file.text).checks;
    const edited = file.isEdited ? `The user has edited the draft. Start from this:\n${file.text}` : undefined;
    draft = await requestDraft(turn, wish, edited);
  }
  return draft;
}

/** Throws a `UsageError` for a draft that can't start. With no `output`, it takes a name that is free. */
export function prepareDraft(planner: Planner, request: Request): Work {
  const { session } = planner;
  const { goal, output } = request;
  if (!goal.trim()) throw new UsageError('Say what the plan is for, as in: /plan add a --json flag');
  const path = output ?? freeNameLike(resolve(session.project.root, DEFAULT_NAME));
  requireFreeName(path, nameOf(session, path), 'Name another file with --output.');
  return (turn) => draftAndRun(planner, turn, request, new DraftFile(session, path));
}

/** `/plan save`. Gives what to tell the user. */
export function savePlan(session: Session, file: string): string {
  const { plan } = session.state;
  if (!plan?.tasks.length) throw new UsageError('This session has no plan to save. "/plan <goal>" drafts one.');
  const path = resolve(session.project.root, file);
  requireFreeName(path, file, 'Name another file.');
  try {
    createFile(path, formatPlan(plan));
  } catch (error) {
    throw new Error(`${file} could not be written (${messageOf(error)}). Name another file.`);
  }
  return `The plan is saved in ${file}.`;
}
