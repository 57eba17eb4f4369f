import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { reachedCap } from '../runtime/caps.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import type { Agent } from './agent.ts';
import type { CallResult } from './calls.ts';

const REPEATS = 5;
/** Going round two or three steps is as stuck as repeating one. */
const CYCLES = [1, 2, 3];

/** How long a command took, as Wilk and most test runners say it. */
const TIMING = /\b(?:after|in|took|time|duration):? +\d[\d.]* ?(?:ms|s|m \d+s)\b/gi;

/** A result without what is new each time: its timings, and the name of the log that holds the whole of it. */
function withoutVolatileParts(result: string, { folder }: Session): string {
  return result
    .replace(TIMING, '')
    .split('\n')
    .filter((line) => !line.includes(folder))
    .join('\n');
}

/** A turn's `--max-steps`, which all its agents share. */
interface RequestLimit {
  /** How many requests the turn had made when the user last allowed more. */
  since: number;
  asking?: Promise<unknown>;
  refusal?: Ending;
}

const requestLimits = new WeakMap<Turn['spent'], RequestLimit>();

/** Stops an agent that goes on too long or round in circles, and asks whether it may continue. */
export class RunawayGuard {
  /** The latest steps: what was asked for, and what came of it. */
  private steps: string[] = [];

  constructor(private readonly agent: Agent) {}

  /** A reply without calls is compared by its `text`. */
  note(results: readonly CallResult[], text: string): void {
    const { session } = this.agent;
    const step =
      results
        .map(({ request, outcome }) => `${request}\0${withoutVolatileParts(outcome.result, session)}`)
        .join('\0') || text;
    this.steps = [...this.steps, step].slice(-REPEATS * Math.max(...CYCLES));
  }

  /** Counts the next request, or returns why the agent must stop instead. */
  async beforeRequest(): Promise<Ending | undefined> {
    const reason = reachedCap(this.agent.session);
    if (reason) return { status: 'stopped', reason };
    return (await this.checkRepeats()) ?? (this.agent.stepBudget ? undefined : await this.takeStep());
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
    const refusal = await this.ask(`The model has made ${repeated} ${REPEATS} times running: ${what}`, 'Let it go on?');
    return refusal && { ...refusal, isStuck: true };
  }

  private async takeStep(): Promise<Ending | undefined> {
    const { spent, session } = this.agent;
    const { maxSteps = Infinity } = session.invocation;
    const limit = requestLimits.get(spent) ?? { since: 0 };
    requestLimits.set(spent, limit);
    while (spent.requests - limit.since >= maxSteps && !limit.refusal) {
      // One question for all agents. If the one that asked is interrupted, another asks again.
      if (limit.asking) await limit.asking.catch(() => {});
      else await (limit.asking = this.askForMore(limit, maxSteps).finally(() => delete limit.asking));
    }
    if (!limit.refusal) spent.requests++;
    return limit.refusal;
  }

  private async askForMore(limit: RequestLimit, maxSteps: number): Promise<void> {
    const { requests } = this.agent.spent;
    const subject = `This turn has made ${plural(requests, 'model request')}, and --max-steps is ${maxSteps}.`;
    const refusal = await this.ask(subject, `Allow ${maxSteps} more?`);
    limit.refusal = refusal && { ...refusal, stopReason: 'max_turn_requests' };
    limit.since = requests;
  }

  private async ask(subject: string, prompt: string): Promise<Ending | undefined> {
    const { session, signal, asker } = this.agent;
    const { status } = await session.confirm({ kind: 'limit', ruling: 'ask', subject, prompt, asker }, signal);
    signal.throwIfAborted();
    return status === 'approved' ? undefined : { status: 'stopped', reason: subject };
  }
}
