import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { MASK } from '../config/keys.ts';
import { withFileErrors } from '../files/errors.ts';
import { replaceFile } from '../files/replace.ts';
import type { Session } from '../runtime/context.ts';
import { reportUnsaved, warn } from '../runtime/notices.ts';
import { journalFile } from '../journal/folders.ts';
import { readMemoryFile } from '../journal/memory-file.ts';
import { JournalReader } from '../journal/reader.ts';
import { forgetEndedNode, endedBy, type TreeNode } from '../session/tree.ts';
import { SessionState } from '../session/state.ts';
import { messageOf } from '../text/errors.ts';
import { plural } from '../text/format.ts';
import type { Recorder } from './recorder.ts';
import type { Event } from '../protocol/events.ts';
import { MAIN, MEMORY } from '../protocol/conversations.ts';

type MemoryEntry = { role: string; content: string };

function describeCommand({ command, toolName, toolArgs, status, result = '' }: TreeNode): string | undefined {
  const proposed = toolName === 'shell_exec' ? (toolArgs as { command?: unknown } | undefined)?.command : undefined;
  const ran = command ?? proposed;
  if (typeof ran !== 'string') return undefined;
  const edit = typeof proposed === 'string' && proposed !== ran ? `, edited from: ${proposed}` : '';
  return `Command (${status}${edit}):\n$ ${ran}\n${result}`.trimEnd();
}

/** What a memory file keeps of an event that the state has folded: the main conversation, and every command. */
function memoryEntryOf(state: SessionState, event: Event): MemoryEntry | undefined {
  if (event.type === 'message') {
    const { agent, role, text, attached } = event;
    if (agent !== MAIN || role === 'note' || !text.trim()) return undefined;
    return { role, content: attached ? `${text}\n\n${attached}` : text };
  }
  const node = endedBy(state.tree, event);
  const content = node && describeCommand(node);
  return content ? { role: 'user', content } : undefined;
}

/** Those of `all` that `known` lacks. An entry that is known once accounts for one of its repeats only. */
function missingFrom<Entry extends MemoryEntry>(known: readonly MemoryEntry[], all: readonly Entry[]): Entry[] {
  const keyOf = ({ role, content }: MemoryEntry): string => `${role} ${content}`;
  const counts = new Map<string, number>();
  for (const key of known.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return all.filter((entry) => {
    const count = counts.get(keyOf(entry)) ?? 0;
    counts.set(keyOf(entry), count - 1);
    return count <= 0;
  });
}

const messageRole = (role: string): 'user' | 'assistant' | 'note' =>
  role === 'user' || role === 'assistant' ? role : 'note';

/** What a session has said itself, and what it has been told from memory files. */
function historyOf(id: string): { own: MemoryEntry[]; recalled: MemoryEntry[] } {
  const [own, recalled]: [MemoryEntry[], MemoryEntry[]] = [[], []];
  const state = new SessionState();
  new JournalReader(journalFile(id)).read((event) => {
    state.apply(event);
    const entry = memoryEntryOf(state, event);
    if (entry) own.push(entry);
    forgetEndedNode(state.tree, event);
    if (event.type === 'message' && event.agent === MEMORY) recalled.push({ role: event.role, content: event.text });
  });
  return { own, recalled };
}

/** `--memory`: copies the file's new entries into the session, and the session's new entries into the file. */
export class Memory {
  private file?: string;
  private unsaved: MemoryEntry[] = [];

  constructor(
    private readonly session: Session,
    private readonly recorder: Recorder,
  ) {
    recorder.onEvent((event) => {
      const entry = this.file && memoryEntryOf(recorder.state, event);
      if (entry) this.unsaved.push(entry);
    });
  }

  /** Refuses a file that doesn't parse, and then changes nothing. With no file, keeps none from now on. */
  use(file: string | undefined): void {
    this.save();
    const stored = (file ? readMemoryFile(file) : [])
      .filter(({ content }) => content.trim())
      .map(({ role, content }) => ({ role: messageRole(role), content: this.recorder.secrets.mask(content) }));
    // An earlier session may have masked a key in what the model is about to be told.
    if (stored.some(({ content }) => content.includes(MASK))) this.session.secrets.hasMasked = true;
    this.file = file;
    this.unsaved = [];
    if (!file) return;
    const { own, recalled } = historyOf(this.session.id);
    this.unsaved = missingFrom(missingFrom(recalled, stored), own);
    const unknown = missingFrom([...recalled, ...own], stored);
    for (const { role, content } of unknown)
      this.recorder.commit({ type: 'message', agent: MEMORY, role, text: content });
    const text = `Recalled ${plural(unknown.length, 'message')} from ${file}.`;
    if (unknown.length) this.recorder.commit({ type: 'notice', level: 'info', text });
  }

  /** The file is read afresh, since another session or the user may have changed it meanwhile. */
  save(): void {
    const { file, session } = this;
    if (!file || !this.unsaved.length) return;
    try {
      const text = `${JSON.stringify([...readMemoryFile(file), ...this.unsaved], null, 2)}\n`;
      withFileErrors(file, () => {
        mkdirSync(dirname(file), { recursive: true });
        replaceFile(file, text, { warn: (warning) => warn(session, warning) });
      });
      this.unsaved = [];
    } catch (error) {
      reportUnsaved(session, `The memory was not saved: ${messageOf(error)}`);
    }
  }
}
