import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as acp from '@agentclientprotocol/sdk';
import type { Link, Update } from '../client/link.ts';
import { View } from '../client/view.ts';
import type { Intent } from '../protocol/intents.ts';
import type { Question } from '../session/state.ts';
import { forgetEndedNode } from '../session/tree.ts';
import { messageIntent } from '../session/typed.ts';
import { answerOf, permissionRequest } from './questions.ts';
import { Updates } from './updates.ts';

interface Options {
  id: string;
  cwd: string;
  link: Link;
  client: acp.AgentContext;
  /** To say with the first answer. */
  notices: string[];
}

/** A linked file becomes an `@path`, so that it is read under Wilk's rules. */
function intentOf(blocks: acp.ContentBlock[], cwd: string): Intent {
  const nameOf = (uri: string): string => (uri.startsWith('file:') ? relative(cwd, fileURLToPath(uri)) : uri);
  const attached: string[] = [];
  const words = blocks.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') {
      const name = nameOf(block.uri);
      return name === block.uri ? name : `@${/\s/.test(name) ? `"${name}"` : name}`;
    }
    if (block.type !== 'resource' || !('text' in block.resource))
      throw acp.RequestError.invalidParams(undefined, 'Wilk takes text and files. Save this as a file, and link that.');
    const name = nameOf(block.resource.uri);
    attached.push(`<attached path=${JSON.stringify(name)}>\n${block.resource.text}\n</attached>`);
    return name;
  });
  const text = words.reduce((all, word) => all + (/\S$/.test(all) && /^\S/.test(word) ? ' ' : '') + word, '');
  return messageIntent(text, attached.join('\n') || undefined);
}

/** One of Wilk's sessions, as an editor has it. */
export class EditorSession {
  private readonly view = new View();
  private readonly updates: Updates;
  private prompting?: { text?: string; isCancelled?: boolean };
  private asking?: { id: string; controller: AbortController };
  private replays = false;
  private hasLeft = false;
  private wake?: () => void;

  constructor(private readonly options: Options) {
    const { client, id: sessionId, cwd } = options;
    this.updates = new Updates(this.view.state, cwd, (update) => {
      client.notify('session/update', { sessionId, update }).catch(() => {});
    });
  }

  /** With `replays`, the editor is sent all that has happened so far. */
  async open(replays: boolean): Promise<void> {
    this.replays = replays;
    await this.options.link.open((update) => this.take(update));
    if (replays) this.updates.showPlan();
  }

  /** Resolves when the turn has ended. Throws the reason if it failed. */
  async prompt(blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    const { link, cwd, notices } = this.options;
    const { state } = this.view;
    if (this.prompting) throw acp.RequestError.invalidRequest(undefined, 'A prompt is under way. Cancel it first.');
    const intent = intentOf(blocks, cwd);
    const prompting: EditorSession['prompting'] = { text: intent.type === 'prompt' ? intent.text : undefined };
    this.prompting = prompting;
    try {
      for (const notice of notices.splice(0)) this.updates.say(notice);
      const reply = await link.send(intent);
      if (!reply.ok) throw new Error(reply.text);
      // The cancel may have come before there was a turn.
      if (prompting.isCancelled) await link.send({ type: 'interrupt' });
      while (state.hasWorkAhead && this.view.hasEngine && !this.hasLeft) {
        if (state.question && !this.asking) void this.ask(state.question);
        await new Promise<void>((resolve) => (this.wake = resolve));
      }
    } finally {
      this.prompting = undefined;
    }
    const { status, reason, stopReason } = state.turn ?? {};
    if (prompting.isCancelled || this.hasLeft || (status === 'interrupted' && !reason)) return 'cancelled';
    if (state.isWorking) throw new Error('The engine stopped. The next message carries on from there.');
    if (reason && status !== 'stopped' && !stopReason) throw new Error(reason);
    if (reason) this.updates.say(reason);
    return stopReason ?? 'end_turn';
  }

  async cancel(): Promise<void> {
    if (!this.prompting) return;
    this.prompting.isCancelled = true;
    await this.options.link.send({ type: 'interrupt' });
  }

  /** Stops the session too, unless somebody else is watching it. */
  async close(): Promise<void> {
    await this.options.link.send({ type: 'stop', onlyIfAlone: true });
    this.leave();
  }

  leave(): void {
    this.hasLeft = true;
    this.options.link.close();
    this.wake?.();
  }

  private take(update: Update): void {
    const { state } = this.view;
    const isNew = this.view.hasEngine !== undefined;
    const { plan } = state;
    this.view.take(update);
    if (update.kind === 'event') {
      const { event } = update;
      const isOwnPrompt = event.type === 'message' && event.role === 'user' && event.text === this.prompting?.text;
      if ((isNew || this.replays) && !isOwnPrompt) this.updates.showEvent(event);
      if (isNew && state.plan !== plan) this.updates.showPlan();
      forgetEndedNode(state.tree, event);
    } else if (update.kind === 'live') this.updates.showLive(update.update);
    else if (update.kind === 'notice') this.updates.say(update.text);
    if (this.asking && !state.questions.has(this.asking.id)) {
      this.asking.controller.abort();
      this.asking = undefined;
    }
    this.wake?.();
  }

  /** The request is cancelled if the question is answered elsewhere, such as in an attached dashboard. */
  private async ask(question: Question): Promise<void> {
    const { client, link, id: sessionId, cwd } = this.options;
    const controller = new AbortController();
    this.asking = { id: question.id, controller };
    const request = permissionRequest(question, this.view.state, cwd);
    const response =
      request &&
      (await client
        .request('session/request_permission', { sessionId, ...request }, { cancellationSignal: controller.signal })
        .catch(() => undefined));
    // Once the editor has gone, the question stays for whoever else is watching.
    if (controller.signal.aborted || this.hasLeft || this.prompting?.isCancelled) return;
    const answer = answerOf(question, response?.outcome);
    if (request && question.node === undefined) this.updates.endQuestion(request.toolCall.toolCallId);
    await link.send({ type: 'answer', id: question.id, answer });
  }
}
