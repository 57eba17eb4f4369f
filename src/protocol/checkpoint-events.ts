import * as z from 'zod';

/** What a file held: a blob in the session's own git directory. */
const version = z.object({
  blob: z.string(),
  kind: z.enum(['file', 'executable', 'link']),
  /** Only its owner could read it. Of a mode, git keeps only whether it is executable. */
  isPrivate: z.boolean().optional(),
});
export type FileVersion = z.infer<typeof version>;

/** A side is absent where there was no file. `path` is absolute only outside the project. */
const revision = z.object({ path: z.string(), before: version.optional(), after: version.optional() });
export type FileRevision = z.infer<typeof revision>;

const undoOrRedo = {
  direction: z.enum(['undo', 'redo']),
  /** The sequence numbers of the checkpoints that are taken back, or brought back. */
  checkpoints: z.array(z.number()),
  revisions: z.array(revision),
};

export const checkpointEvents = [
  /** What the call in node `node` did to files. A call that changed none has no such event. */
  z.object({
    type: z.literal('checkpoint'),
    node: z.string(),
    /** Absent for the user's project. */
    workspace: z.string().optional(),
    stepId: z.string().optional(),
    revisions: z.array(revision),
    /** When the files were first looked at. */
    since: z.number().optional(),
    /** The call wrote this one file itself. Otherwise `revisions` are all that changed meanwhile, by whomever. */
    isSingleFile: z.boolean().optional(),
    /** Paths that the call changed, of which no copy was kept. */
    uncopied: z.array(z.string()).optional(),
    /** Why the call ran without a checkpoint. */
    missing: z.string().optional(),
  }),
  /** What an undo or redo is about to do, so that the next engine can tell how far a killed one got. */
  z.object({ type: z.literal('restoring'), ...undoOrRedo }),
  /** What it really did. If it `isPartial`, the next one in that direction does the rest. */
  z.object({ type: z.literal('restored'), ...undoOrRedo, isPartial: z.boolean().optional() }),
] as const;
