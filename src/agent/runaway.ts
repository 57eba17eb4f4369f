import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import type { Agent } from './agent.ts';
import type { Done } from './calls.ts';

const REPEATS = 5;
/** Going round two or three steps is as stuck as repeating one. */
const CYCLES = [1, 2, 3];

/** How long a command took, as Wilk and most test runners say it. */
const TIMING = /\b(?:after|in|took|time|duration):? +\d[\d.]* ?(?:ms|s|m \d+s)\b/gi;

/** A result without what is new each time: its timings, and the name of the log that holds the whole of it. */
function gistOf(result: string, { folder }: Session): string {
  return result
    .replace(TIMING, '')
    .split('\n')
    .filter((line) => !line.includes(folder))
    .join('\n');
}

/** A turn's `--max-steps`, which all its agents share. */
interface Allowance {
  /** How many requests the turn had made when it was last let go on. */
  since: number;
  asking?: Promise<unknown>;
  refusal?: Ending;
}

const allowances = new WeakMap<Turn['spent'], Allowance>();

/** Stops an agent that goes on too long or round in circles, and asks whether it may continue. */
export class RunawayGuard {
  /** The latest steps: what was asked for, and what came of it. */
  private steps: string[] = [];

  constructor(private readonly agent: Agent) {}

  /** A reply that asked for nothing is known by its `text`. */
  note(done: readonly Done[], text: string): void {
    const { session } = this.agent;
    const step =
      done.map(({ request, outcome }) => `${request}\0${gistOf(outcome.result, session)}`).join('\0') || text;
    this.steps = [...this.steps, step].slice(-REPEATS * Math.max(...CYCLES));
  }

  /** Counts the request that is about to be made, or gives the ending in its place. */
  async beforeRequest(): Promise<Ending | undefined> {
    return (await this.checkRepeats()) ?? (await this.takeStep());
  }

  private async checkRepeats(): Promise<Ending | undefined> {
    const cycle = CYCLES.find((length) => {
      const latest = this.steps.slice(-length * REPEATS);
      return latest.length === length * REPEATS && latest.every((step, index) => step === latest[index % length]);
    });
    if (!cycle) return undefined;
    const what = oneLine(this.steps.at(-1)?.split('\0', 1)[0] ?? '', 120);
    this.steps = [];
    const repeated =
      cycle === 1 ? 'the same call with the same result' : `the same ${cycle} steps with the same results`;
    return this.ask(`The model has made ${repeated} ${REPEATS} times running: ${what}`, 'Let it go on?');
  }

  private async takeStep(): Promise<Ending | undefined> {
    const { spent, session } = this.agent;
    const { maxSteps = Infinity } = session.invocation;
    const allowance = allowances.get(spent) ?? { since: 0 };
    allowances.set(spent, allowance);
    while (spent.requests - allowance.since >= maxSteps && !allowance.refusal) {
      // One question for all agents. If the one that asked is interrupted, another asks again.
      if (allowance.asking) await allowance.asking.catch(() => {});
      else await (allowance.asking = this.askForMore(allowance, maxSteps).finally(() => delete allowance.asking));
    }
    if (!allowance.refusal) spent.requests++;
    return allowance.refusal;
  }

  private async askForMore(allowance: Allowance, maxSteps: number): Promise<void> {
    const { requests } = this.agent.spent;
    const subject = `This turn has made ${plural(requests, 'model request')}, and --max-steps is ${maxSteps}.`;
    allowance.refusal = await this.ask(subject, `Allow ${maxSteps} more?`);
    allowance.since = requests;
  }

  private async ask(subject: string, prompt: string): Promise<Ending | undefined> {
    const { session, signal, asker } = this.agent;
    const { status } = await session.confirm({ kind: 'limit', ruling: 'ask', subject, prompt, asker }, signal);
    signal.throwIfAborted();
    return status === 'approved' ? undefined : { status: 'stopped', reason: subject };
  }
}
