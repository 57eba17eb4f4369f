import type { Event } from '../protocol/events.ts';
import { isLead } from '../protocol/conversations.ts';
import { OUTPUT_VERSION } from '../protocol/version.ts';
import type { SessionState } from '../session/state.ts';
import { noUsage, type RecordedTurn } from '../session/turn.ts';
import { publicNode, publicPlan, publicUsage } from './public-json.ts';

export function sessionLine(id: string): object {
  return { type: 'session', version: OUTPUT_VERSION, id };
}

/** What `--json` prints for an event that the state has folded. Most events are private. */
export function eventLine(state: SessionState, event: Event): object | undefined {
  switch (event.type) {
    case 'message':
      return isLead(event.agent) && event.role !== 'note' && event.text
        ? { type: 'message', role: event.role, text: event.text }
        : undefined;
    case 'turn_opened':
    case 'turn':
    case 'node_opened':
    case 'node': {
      const node = state.tree.nodes.get(event.id);
      return node && { type: 'node', node: publicNode(node) };
    }
    case 'plan':
    case 'plan_item':
      return state.plan && { type: 'plan', plan: publicPlan(state.plan) };
    default:
      return undefined;
  }
}

export function resultLine(state: SessionState, turn: RecordedTurn | undefined, status: string, text: string): object {
  return { type: 'result', status, text, usage: publicUsage(state, turn?.usage ?? noUsage(), turn ? [turn.node] : []) };
}
