import type { Choice, FileLink, Plan, PlanStatus } from './model.ts';

/** What is left out of a draft stays as it is in the plan. */
export interface DraftItem {
  text: string;
  /** Of the item that this stands for, where that is known and needn't be told from the text. */
  id?: string;
  /** Where its author wants it. The machines decide whether it gets there. */
  status?: PlanStatus;
  checkbox?: string | null;
  notes?: string[];
  /** In the Markdown, from 0. */
  line?: number;
  changes?: string[];
  isOptional?: boolean;
  isManual?: boolean;
  isCheckOnly?: boolean;
  /** By position in this draft, which is not the id that an item keeps. Null if it has no `after:`. */
  after?: string[] | null;
  wave?: number | null;
  choices?: Choice[];
}

export interface DraftStep extends DraftItem {
  run?: string | null;
  check?: string | null;
  isCheckOnce?: boolean;
  links?: FileLink[];
}

export interface DraftTask extends DraftItem {
  steps: DraftStep[];
}

/** A plan as somebody wrote it down, before it has ids and the machines have had their say. */
export interface Draft {
  title?: string;
  tasks: DraftTask[];
  checks?: string[];
  tick?: string;
}

/** The draft that changes nothing, to be edited. */
export function draftOf({ tasks }: Plan): Draft {
  return {
    tasks: tasks.map(({ id, title, steps }) => ({
      id,
      text: title,
      steps: steps.map((step) => ({ id: step.id, text: step.description })),
    })),
  };
}
