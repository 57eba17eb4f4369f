import { isDeepStrictEqual } from 'node:util';
import { isLead } from '../protocol/conversations.ts';
import type { Event } from '../protocol/events.ts';
import { OUTPUT_VERSION } from '../protocol/version.ts';
import type { SessionState } from '../session/state.ts';
import { noUsage, type RecordedTurn } from '../session/turn.ts';
import { publicNode, publicUsage, type PublicPlan } from '../report/public-json.ts';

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
    default:
      return undefined;
  }
}

/** Identity settles nearly every field. The rest are derived, as `after` is, or rebuilt when the file was reread. */
function hasSameFields(item: object, old: object = {}): boolean {
  const before = old as Record<string, unknown>;
  return Object.entries(item).every(([key, value]) => value === before[key] || isDeepStrictEqual(value, before[key]));
}

/** Whole plans would make the output grow with the square of the steps. Undefined if nothing differs from `printed`. */
export function planChangeLine({ tasks: all, ...fields }: PublicPlan, printed: PublicPlan): object | undefined {
  const tasks = all.flatMap(({ steps: allSteps, ...head }, index) => {
    const old = printed.tasks[index];
    const steps = allSteps.flatMap((step, at) => (hasSameFields(step, old?.steps[at]) ? [] : [{ index: at, ...step }]));
    const isSame = !steps.length && allSteps.length === old?.steps.length && hasSameFields(head, old);
    return isSame ? [] : [{ index, ...head, stepCount: allSteps.length, steps }];
  });
  const isSame = !tasks.length && all.length === printed.tasks.length && hasSameFields(fields, printed);
  return isSame ? undefined : { type: 'plan_change', ...fields, taskCount: all.length, tasks };
}

export function resultLine(state: SessionState, turn: RecordedTurn | undefined, status: string, text: string): object {
  return { type: 'result', status, text, usage: publicUsage(state, turn?.usage ?? noUsage(), turn ? [turn.node] : []) };
}
