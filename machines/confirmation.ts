import { assign, setup } from 'xstate';
import { advance, type MachinePosition } from './advance.ts';

export type ConfirmationStatus = 'proposed' | 'asking' | 'approved' | 'declined' | 'denied' | 'withdrawn';

interface Proposal {
  /** What will be run or applied, exactly. */
  text: string;
  takesText: boolean;
  offersAlways: boolean;
}

export type ConfirmationMove =
  | { type: 'ALLOW' | 'DENY' | 'ASK' | 'YES' | 'ALWAYS' | 'NO' | 'WITHDRAW' }
  | { type: 'REPLACE'; text: string };

export const confirmationMachine = setup({
  types: { context: {} as Proposal, input: {} as Proposal, events: {} as ConfirmationMove },
  guards: {
    offersAlways: ({ context }) => context.offersAlways,
    isUsableText: ({ context, event }) => context.takesText && event.type === 'REPLACE' && event.text.trim() !== '',
  },
}).createMachine({
  id: 'confirmation',
  context: ({ input }) => input,
  initial: 'proposed',
  states: {
    proposed: { on: { ALLOW: 'approved', DENY: 'denied', ASK: 'asking' } },
    asking: {
      on: {
        YES: 'approved',
        ALWAYS: { guard: 'offersAlways', target: 'approved' },
        REPLACE: { guard: 'isUsableText', target: 'approved', actions: assign({ text: ({ event }) => event.text }) },
        NO: 'declined',
        WITHDRAW: 'withdrawn',
      },
    },
    approved: { type: 'final' },
    declined: { type: 'final' },
    denied: { type: 'final' },
    withdrawn: { type: 'final' },
  },
});

export type Confirmation = MachinePosition<ConfirmationStatus, Proposal>;

declare const issued: unique symbol;

/** Only `approvalOf` makes one, and the shell runs nothing but the text inside it. */
export interface Approval {
  readonly text: string;
  readonly [issued]: true;
}

export function propose(proposal: Proposal): Confirmation {
  return { value: 'proposed', context: proposal };
}

export function moveConfirmation(confirmation: Confirmation, move: ConfirmationMove): Confirmation {
  return advance(confirmationMachine, confirmation, move);
}

export function approvalOf({ value, context }: Confirmation): Approval | undefined {
  return value === 'approved' ? ({ text: context.text } as Approval) : undefined;
}
