// Going back to before one of the user's messages. The journal keeps all that came after it; the model no longer gets it.
import { Refusal } from '../../machines/refusal.ts';
import { journalFile } from '../journal/folders.ts';
import { JournalReader } from '../journal/reader.ts';
import { MAIN, MEMORY } from '../protocol/conversations.ts';
import type { Event, EventOf } from '../protocol/events.ts';
import type { IntentOf, IntentResult } from '../protocol/intents.ts';
import type { Session } from '../runtime/context.ts';
import { inform, tellModel } from '../runtime/notices.ts';
import { undoSince } from '../session/undo.ts';
import { UsageError } from '../text/errors.ts';
import { listOf, plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { agreedPart, applyUndo, effectsOf, identify, previewUndo, type UndoPreview } from './undo.ts';
import type { Planner } from '../run/planner.ts';

type UserMessage = EventOf<'message'>;

/** What was recalled from a memory file stays, since it is not recalled twice. */
function readNotRewound({ id, state }: Session, onEvent: (event: Event) => void): void {
  new JournalReader(journalFile(id)).read((event) => {
    const isRewound = state.rewinds.some(({ before, seq }) => event.seq >= before && event.seq < seq);
    if (!isRewound || (event.type === 'message' && event.agent === MEMORY)) onEvent(event);
  });
}

/** Folded afresh from the journal, since what a compaction replaced is no longer in memory. */
export function reloadConversations(session: Session): void {
  session.conversations.clear();
  readNotRewound(session, (event) => session.conversations.apply(event));
}

/** Newest first. */
export function userMessagesOf(session: Session): UserMessage[] {
  const messages: UserMessage[] = [];
  readNotRewound(session, (event) => {
    if (event.type === 'message' && event.agent === MAIN && event.role === 'user') messages.push(event);
  });
  return messages.reverse();
}

/** Or why the files can't go back. */
async function previewFiles(session: Session, message: UserMessage): Promise<UndoPreview | string> {
  const { branch } = session.state.record;
  if (branch) return `Only the conversation can go back: the commits on ${branch} stay. /undo reverts them.`;
  const plan = undoSince(session.state, message, 'the work since that message');
  // A file that can't go back is no reason to refuse, since the conversation still can.
  return plan ? previewUndo(session, { ...plan, hasEarlier: true }) : 'No file has changed since.';
}

/** The model has forgotten the work, so it is told of whatever is left of that. */
function tellWhatStays(session: Session, message: UserMessage, files: UndoPreview | string, wasUndone: boolean): void {
  const { branch } = session.state.record;
  const left = undoSince(session.state, message, '')?.revisions.map(({ path }) => path) ?? [];
  const paths = wasUndone && typeof files !== 'string' ? [...left, ...files.changedSince, ...files.foreign] : left;
  const what = branch ? 'Files' : listOf([...new Set(paths)], 30);
  if (branch || paths.length)
    tellModel({ session, conversation: MAIN }, `${what} may have changed since you last saw them. Read them again.`);
}

export function rewind(planner: Planner, { back, take, previewed }: IntentOf<'rewind'>): Promise<IntentResult> {
  const { session } = planner;
  return session.project.writeLock.run(async () => {
    const messages = userMessagesOf(session);
    const message = messages[back - 1];
    if (!message)
      throw new UsageError(
        `There ${messages.length === 1 ? 'is' : 'are'} ${plural(messages.length, 'message')} to go back to.`,
      );
    const files = await previewFiles(session, message);
    if (session.state.isWorking) throw new Refusal('A turn is under way. Wait for it, or interrupt it, and try again.');
    const hasFiles = typeof files !== 'string';
    const shown = { ...(hasFiles ? identify(session, files) : { history: '', files: [] }), message: message.seq };
    const quoted = `"${oneLine(message.text, 60)}"`;
    if (!take) {
      const text = [
        `Go back to before ${quoted}. The model forgets ${plural(back, 'message')} of yours, and all that followed.`,
        ...(hasFiles ? effectsOf(files) : [files]),
      ];
      return { text: text.join('\n'), previewed: shown };
    }
    if (previewed?.message !== shown.message || previewed.history !== shown.history)
      throw new Refusal('The session has moved on since that preview, so nothing was changed. Run /rewind again.');
    if (take === 'files' && !hasFiles) throw new Refusal(files);

    const agreed = hasFiles && take !== 'conversation' ? agreedPart(session, files, previewed) : undefined;
    const undone = agreed && (await applyUndo(planner, agreed));
    if (take === 'files') return { isPartial: undone?.isPartial };
    session.commit({ type: 'rewound', before: message.seq });
    reloadConversations(session);
    inform(session, `Went back to before ${quoted}. The model no longer sees that message, or what followed it.`);
    tellWhatStays(session, message, agreed ?? files, agreed !== undefined);
    return { draft: message.text, isPartial: undone?.isPartial };
  });
}
