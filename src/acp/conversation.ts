import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { noCostFrom, requireAgent, type AcpAgent } from '../config/acp-agents.ts';
import type { Host } from '../exec/host.ts';
import { agentsFolder } from '../journal/folders.ts';
import { MAIN, isLead } from '../protocol/conversations.ts';
import { CapReached, throwIfCapReached } from '../runtime/caps.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import { warnOnce } from '../runtime/notices.ts';
import type { ConversationEntry } from '../session/conversation.ts';
import { fitTogether } from '../text/fit.ts';
import { hostOf } from '../tools/commands/confine.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AgentState } from './confined/state.ts';
import type { AgentConnection } from './connection.ts';
import { AgentError, isAboutLogin } from './errors.ts';
import { mask, maskLogins } from './masks.ts';
import { AgentPrompt, type PromptContext, type PromptResult } from './prompt.ts';
import { startAgent } from './start.ts';
import { AgentUsage } from './usage.ts';

const RECAP_BYTES = 24_000;
/** How long another job may take to save the login that it is refreshing. */
const REFRESH_MS = 2000;
const MOST_TRIES = 4;
const SPEAKERS = { user: 'User', assistant: 'Agent', note: 'Wilk', summary: 'Summary' };

const textOf = ({ messages }: ConversationEntry): string => messages[0]?.text ?? '';

/** One conversation of the session, as another agent has it: that agent's program, and how much it has been told. */
class AgentConversation {
  private connection?: AgentConnection;
  private usage: AgentUsage;
  private heard = new WeakSet<ConversationEntry>();
  private hasAnswered = false;
  /** Of the login that its program started with. */
  loginVersion?: string;

  constructor(
    readonly name: string,
    readonly workspace: Workspace,
  ) {
    this.usage = new AgentUsage(name);
  }

  async prompt(context: PromptContext): Promise<PromptResult> {
    const { session, conversation } = context;
    throwIfCapReached(session);
    // Settings can be switched between two prompts.
    const agent = requireAgent(session.invocation, this.name, session.project.root);
    if (session.invocation.maxCost !== undefined && this.hasAnswered && !this.usage.reportsCost)
      throw new CapReached(noCostFrom(this.name));
    maskLogins(session, agent);
    const host = await hostOf(context);
    const running = this.connection?.isOpen && this.connection.isConfined === host.isConfined && this.connection;
    const connection = running || (await this.start(context, agent, host));
    const entries = session.conversations.entriesOf(conversation);
    const [unheard, told] = [entries.filter((entry) => !this.heard.has(entry)), entries.length];
    let isTold = true;
    try {
      const result = await new AgentPrompt(context, connection, this.usage).send(promptFrom(unheard));
      this.hasAnswered = true;
      return result;
    } catch (error) {
      // It may have dropped the prompt that it failed on, so that goes with the next.
      isTold = !(error instanceof AgentError);
      const { msUntilReset } = this.usage;
      throw error instanceof AgentError && error.kind !== 'login' && msUntilReset
        ? new AgentError(error.message, 'limit', msUntilReset)
        : error;
    } finally {
      const replies = entries.slice(told).filter(({ origin }) => origin === 'assistant');
      for (const entry of [...(isTold ? unheard : []), ...replies]) this.heard.add(entry);
    }
  }

  async close(): Promise<void> {
    await this.connection?.close();
  }

  private async start(context: WorkContext, agent: AcpAgent, host: Host): Promise<AgentConnection> {
    const { session, workspace, conversation } = context;
    const { name } = this;
    const { root, seenRoot: cwd, worktree } = workspace;
    const { settings, env } = session.invocation;
    const earlier = session.state.acpSessions.get(conversation);
    let [isLoaded, failure] = [false, undefined as unknown];
    await this.close();
    await runNode(context, { kind: 'operation', name: `Start(${name})` }, async (node) => {
      node.start();
      const noteLogin = (): void => void (this.loginVersion = statesOf(session).get(name)?.logins.version);
      noteLogin();
      const started = await startAgent(agent, {
        settings,
        env: worktree?.environment(env) ?? env,
        host,
        project: session.project.root,
        root,
        cwd,
        state: () => stateOf(session, name),
        earlier: earlier?.name === name && earlier.cwd === cwd ? earlier.id : undefined,
        signal: node.signal,
        warn: (text) => warnOnce(session, text),
      }).catch((error: unknown) => {
        throw (failure = error);
      });
      noteLogin();
      [this.connection, isLoaded] = [started.connection, started.isLoaded];
      return { summary: isLoaded ? 'carries on its session' : 'a new session', result: '' };
    }).then(async ({ status }) => {
      if (status === 'completed') return;
      await this.close();
      throw status === 'failed' && failure ? failure : new Error(`The start of ${name} was interrupted.`);
    });
    const connection = this.connection as AgentConnection;
    const entries = session.conversations.entriesOf(conversation);
    const answered = isLoaded ? entries.findLastIndex(({ origin }) => origin === 'assistant') + 1 : 0;
    this.heard = new WeakSet(entries.slice(0, answered));
    this.usage = new AgentUsage(name, isLoaded ? session.state.usageByAgent.get(conversation)?.cost : 0);
    if (!isLoaded) session.commit({ type: 'acp_session', agent: conversation, name, id: connection.sessionId, cwd });
    return connection;
  }
}

/** What was said to somebody else, or to a session that the agent no longer has, comes as a recap. */
function promptFrom(unheard: readonly ConversationEntry[]): string {
  const firstNew = unheard.findLastIndex((entry) => entry.origin === 'assistant' && textOf(entry).trim()) + 1;
  const said = (entries: readonly ConversationEntry[]): ConversationEntry[] => entries.filter((each) => textOf(each));
  const earlier = said(unheard.slice(0, firstNew)).map((entry) => `${SPEAKERS[entry.origin]}: ${textOf(entry)}`);
  const recap = earlier.length
    ? [`<earlier_conversation>\n${fitTogether(earlier, RECAP_BYTES)}\n</earlier_conversation>`]
    : [];
  return [...recap, ...said(unheard.slice(firstNew)).map(textOf)].join('\n\n') || 'Carry on.';
}

/** By agent. */
const statesOf = perSession(() => new Map<string, AgentState>());

function stateOf(session: Session, name: string): AgentState {
  const state =
    statesOf(session).get(name) ??
    new AgentState(join(agentsFolder(session.id), name), session.project.root, {
      onSecrets: (values) => mask(session, values),
      warn: (text) => warnOnce(session, text),
    });
  statesOf(session).set(name, state);
  return state;
}

/** By conversation. A worker's agent ends with its conversation, and one in a worktree with the run. */
const conversationsOf = perSession((session: Session) => {
  const all = new Map<string, AgentConversation>();
  const closing = new Set<Promise<void>>();
  const close = (id: string): void => {
    const closed = all.get(id)?.close() ?? Promise.resolve();
    all.delete(id);
    closing.add(closed);
    void closed.finally(() => closing.delete(closed));
  };
  session.onEvent((event) => {
    if (event.type === 'rewound') for (const id of all.keys()) close(id);
    if (event.type !== 'run' || (event.move !== 'ASSIGN' && event.move !== 'END')) return;
    const inUse = Object.values(session.state.run.attempts).map(({ conversation }) => conversation);
    for (const [id, { workspace }] of all) {
      const stays = id === MAIN && (event.move === 'ASSIGN' || !workspace.worktree);
      if (isLead(id) && !stays && !inUse.includes(id)) close(id);
    }
  });
  session.onClose(async () => {
    for (const id of all.keys()) close(id);
    await Promise.all(closing);
    for (const { logins } of statesOf(session).values()) logins.close();
  });
  return all;
});

/** Ends the agent of a conversation that is no worker's, such as a reviewer's. */
export async function endConversation({ session, conversation }: WorkContext): Promise<void> {
  const all = conversationsOf(session);
  await all.get(conversation)?.close();
  all.delete(conversation);
}

/** Sends the agent all of the context's conversation that it has not heard, and records what it does about that. */
export async function promptAgent(context: PromptContext, name: string): Promise<PromptResult> {
  const { session, conversation, workspace } = context;
  const all = conversationsOf(session);
  let current = all.get(conversation);
  if (current?.name !== name || current.workspace !== workspace) {
    await current?.close();
    current = new AgentConversation(name, workspace);
    all.set(conversation, current);
  }
  const loginVersion = (): string | undefined => statesOf(session).get(name)?.logins.version;
  for (let tried = 1; ; tried++) {
    try {
      return await current.prompt(context);
    } catch (error) {
      // Of the jobs that refresh a login at the same moment, one wins. The others start again with what that one got.
      const mayHaveLost = error instanceof AgentError && isAboutLogin(error) && loginVersion() && tried < MOST_TRIES;
      if (!mayHaveLost) throw error;
      await sleep(REFRESH_MS, undefined, { signal: context.signal });
      if (loginVersion() === current.loginVersion) throw error;
      await current.close();
    }
  }
}
