import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { fromUnixTime } from '../llm/reset.ts';
import type { Usage } from '../protocol/messages.ts';
import type { WorkContext } from '../runtime/context.ts';
import { isObject } from '../text/json.ts';
import { valueAt } from './report.ts';

/** Records what an agent says of its context, tokens and cost, over one session of its own. */
export class AgentUsage {
  reportsCost = false;
  /** When the limit that holds the agent back resets. Claude's adapter says so only when that changes. */
  private resetsAt = 0;
  private context?: { used: number; size: number };

  /** `cost` is what has been recorded of that session so far. An agent reports the total. */
  constructor(
    private readonly agent: string,
    private cost = 0,
  ) {}

  /** Undefined unless the agent has said that its requests are rejected. */
  get msUntilReset(): number | undefined {
    return this.resetsAt > Date.now() ? this.resetsAt - Date.now() : undefined;
  }

  noteLimit(meta: unknown): void {
    const limit = valueAt(meta, '_claude/rateLimit');
    if (!isObject(limit)) return;
    // Past its plan's limit, an account may go on with extra usage.
    const isHeldBack =
      limit.status === 'rejected' && !limit.isUsingOverage && !String(limit.overageStatus).startsWith('allowed');
    this.resetsAt = isHeldBack ? fromUnixTime(Number(limit.resetsAt)) : 0;
  }

  update(context: WorkContext, { used, size, cost }: UsageUpdate): void {
    const total = cost?.currency === 'USD' && cost.amount >= 0 ? cost.amount : undefined;
    const hasMoved = Math.abs(used - (this.context?.used ?? -Infinity)) > size / 200;
    if (!hasMoved && (total === undefined || (total === this.cost && this.reportsCost))) return;
    this.context = { used, size };
    // A total that has fallen has started again with the agent's program.
    const added = total !== undefined && total >= this.cost ? total - this.cost : total;
    this.cost = total ?? this.cost;
    this.reportsCost ||= total !== undefined;
    this.record(context, { input: 0, output: 0, cached: 0, cost: added });
  }

  /** `counts` is the `usage` that most agents add to a response, which the protocol doesn't define yet. */
  addTokens(context: WorkContext, counts: unknown): void {
    const [input = 0, output = 0, cached = 0] = ['inputTokens', 'outputTokens', 'cachedReadTokens'].map((key) => {
      const count = valueAt(counts, key);
      return typeof count === 'number' ? count : 0;
    });
    // Some count cached tokens as input, and some beside it.
    const total = valueAt(counts, 'totalTokens');
    const allInput = typeof total === 'number' && total >= input + cached + output ? input + cached : input;
    if (allInput + output > 0) this.record(context, { input: allInput, output, cached });
  }

  private record({ session, conversation }: WorkContext, usage: Usage): void {
    const { used = null, size } = this.context ?? {};
    session.commit({ type: 'usage', agent: conversation, usage, model: this.agent, window: size, context: used });
  }
}
