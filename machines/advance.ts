import {
  transition,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type ContextFrom,
  type EventFrom,
  type EventObject,
} from 'xstate';
import { Refusal } from './refusal.ts';

export interface MachinePosition<State, Context> {
  value: State;
  context: Context;
}

/**
 * Takes one pure transition from a recorded position, so no actor is ever kept or restored.
 * XState ignores an event that it can't handle; here that is a refusal.
 */
export function advance<Machine extends AnyStateMachine, State extends string | Record<string, string>>(
  machine: Machine,
  from: MachinePosition<State, ContextFrom<Machine>>,
  event: EventFrom<Machine>,
): MachinePosition<State, ContextFrom<Machine>> {
  const snapshot = machine.resolveState(from) as AnyMachineSnapshot;
  if (!snapshot.can(event)) {
    throw new Refusal(
      `A ${machine.id} that is ${JSON.stringify(from.value)} does not take ${(event as EventObject).type}.`,
    );
  }
  const [next] = transition<AnyStateMachine>(machine, snapshot, event);
  const { value, context } = next as MachinePosition<State, ContextFrom<Machine>>;
  return { value, context };
}
