import type { Event } from '../protocol/events.ts';
import type { Live, Retry, TerminalFrame } from '../protocol/live.ts';
import type { Progress } from '../protocol/nodes.ts';
import { isBusy } from './tree.ts';

export interface StreamingReply {
  since: number;
  text: string;
  reasoning: string;
  retry?: Retry;
}

/** The fold of live updates: what is under way and not yet in the journal. */
export class LiveState {
  readonly replies = new Map<string, StreamingReply>();
  readonly outputs = new Map<string, { text: string; firstLine: number }>();
  readonly terminals = new Map<string, TerminalFrame>();
  readonly gauges = new Map<string, Progress>();

  apply(update: Live): void {
    switch (update.type) {
      case 'request':
        this.replies.set(update.agent, { since: update.since, retry: update.retry, text: '', reasoning: '' });
        break;
      case 'delta': {
        const reply = this.replies.get(update.agent);
        if (!reply) break;
        reply.text += update.text;
        reply.reasoning += update.reasoning;
        break;
      }
      case 'output':
        this.outputs.set(update.node, { text: update.text, firstLine: update.firstLine });
        break;
      case 'terminal':
        this.terminals.set(update.node, update);
        break;
      case 'progress':
        this.gauges.set(update.node, update.progress);
        break;
      case 'expand_all':
        break;
    }
  }

  /** Drops the live data that an event supersedes. */
  clearCommitted(event: Event): void {
    if (event.type === 'message' && event.role === 'assistant') this.replies.delete(event.agent);
    if (event.type === 'turn' && !isBusy(event)) this.replies.clear();
    if (event.type === 'node' && !isBusy(event)) {
      for (const things of [this.replies, this.outputs, this.terminals, this.gauges]) things.delete(event.id);
    }
  }

  replace(updates: readonly Live[]): void {
    for (const things of [this.replies, this.outputs, this.terminals, this.gauges]) things.clear();
    for (const update of updates) this.apply(update);
  }

  snapshot(): Live[] {
    return [
      ...[...this.replies].flatMap(([agent, { since, retry, text, reasoning }]): Live[] => [
        { type: 'request', agent, since, retry },
        { type: 'delta', agent, text, reasoning },
      ]),
      ...[...this.outputs].map(([node, output]): Live => ({ type: 'output', node, ...output })),
      ...[...this.terminals].map(([node, frame]): Live => ({ type: 'terminal', node, ...frame })),
      ...[...this.gauges].map(([node, progress]): Live => ({ type: 'progress', node, progress })),
    ];
  }
}
