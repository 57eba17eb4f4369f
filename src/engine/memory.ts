import { writeFileSync } from 'atomically';
import { journalFile } from '../journal/folders.ts';
import { readMemoryFile } from '../journal/memory-file.ts';
import { JournalReader } from '../journal/reader.ts';
import { forgetEndedNode } from '../session/forgetting.ts';
import { MEMORY, missingFrom, memoryEntryOf, type MemoryEntry } from '../session/memory.ts';
import { SessionState } from '../session/state.ts';
import { isBusy } from '../session/tree.ts';
import { messageOf } from '../text/errors.ts';
import { plural } from '../text/format.ts';
import type { Recorder } from './recorder.ts';

const spokenBy = (role: string): 'user' | 'assistant' | 'note' =>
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

/** `--memory`: the session learns what only the file knows, and the file what only the session knows. */
export class Memory {
  private file?: string;
  private unsaved: MemoryEntry[] = [];

  constructor(
    private readonly id: string,
    private readonly recorder: Recorder,
  ) {
    recorder.onEvent((event) => {
      const entry = this.file && memoryEntryOf(recorder.state, event);
      if (entry) this.unsaved.push(entry);
      if (event.type === 'turn' && !isBusy(event)) this.save();
    });
  }

  /** Refuses a file that doesn't parse, and then changes nothing. With no file, keeps none from now on. */
  use(file: string | undefined): void {
    this.save();
    const stored = (file ? readMemoryFile(file) : [])
      .filter(({ content }) => content.trim())
      .map(({ role, content }) => ({ role: spokenBy(role), content: this.recorder.secrets.mask(content) }));
    this.file = file;
    this.unsaved = [];
    if (!file) return;
    const { own, recalled } = historyOf(this.id);
    this.unsaved = missingFrom(missingFrom(recalled, stored), own);
    const news = missingFrom([...recalled, ...own], stored);
    for (const { role, content } of news) this.recorder.commit({ type: 'message', agent: MEMORY, role, text: content });
    const text = `Recalled ${plural(news.length, 'message')} from ${file}.`;
    if (news.length) this.recorder.commit({ type: 'notice', level: 'info', text });
  }

  /** The file is read afresh, since another session or the user may have changed it meanwhile. */
  save(): void {
    if (!this.file || !this.unsaved.length) return;
    try {
      writeFileSync(this.file, `${JSON.stringify([...readMemoryFile(this.file), ...this.unsaved], null, 2)}\n`);
      this.unsaved = [];
    } catch (error) {
      this.recorder.commit({ type: 'notice', level: 'error', text: `The memory was not saved: ${messageOf(error)}` });
    }
  }
}
