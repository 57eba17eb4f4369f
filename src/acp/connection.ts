import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { PRESETS, knownAgent, type AcpAgent } from '../config/acp-agents.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { formatSpan } from '../text/format.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { startService, type Service } from '../exec/service.ts';
import type { AgentLaunch } from './confined/launch.ts';
import { AgentError, refusalBy } from './errors.ts';
import { MessageTooLong, messageStream } from './messages.ts';

const START_MS = 30_000;
/** An agent that is known to speak the protocol is only slow, as on a machine that starts several at once. */
const KNOWN_START_MS = 120_000;
/** How long it gets to wind a prompt up once that is cancelled. */
const CANCEL_MS = 2000;
const CLOSE_MS = 500;
const ERROR_OUTPUT_KEPT = 2000;
/** Stricter than asking, so a user who has chosen one keeps it. */
const STRICT_MODES = ['plan', 'dontAsk'];

export const CANCELLED: acp.RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** Hears the agent for the length of one prompt. */
export interface PromptListener {
  onUpdate(update: acp.SessionUpdate): void;
  onPermission(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
}

export interface ConnectionOptions {
  /** As the agent sees it. */
  cwd: string;
  /** It is closed with the connection. */
  launch: AgentLaunch;
  isConfined?: boolean;
  warn(text: string): void;
  startMs?: number;
}

/** An agent's program, with one session of the Agent Client Protocol in it. */
export class AgentConnection {
  sessionId = '';
  private readonly service: Service;
  private readonly connection: acp.ClientConnection;
  private readonly exited: Promise<string>;
  private offers?: acp.InitializeResponse;
  private modes?: acp.SessionModeState | null;
  private listener?: PromptListener;
  private errorOutput = '';
  private hasWarnedOfNoise = false;
  /** The SDK drops an update that it can't read, without a word. */
  private unreadUpdates = 0;
  private closing?: Promise<void>;

  constructor(
    readonly agent: AcpAgent,
    private readonly options: ConnectionOptions,
  ) {
    const { argv, cwd, env } = options.launch;
    const [program = agent.command, ...args] = [...argv, agent.command, ...agent.args];
    this.service = startService(program, args, cwd, env);
    const { child } = this.service;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.errorOutput = (this.errorOutput + text).slice(-ERROR_OUTPUT_KEPT);
    });
    this.exited = once(child, 'exit').then(
      ([code, signal]) => (signal ? `was killed by ${signal}` : `exited with code ${code}`),
      (error: Error) => `could not be started (${error.message})`,
    );
    // What it started may hold its output open.
    void this.exited.then(() => this.service.stop());
    const stream = messageStream(child.stdout, child.stdin, {
      onMessage: (message) =>
        (this.unreadUpdates += Number('method' in message && message.method === 'session/update')),
      onNoise: (line) => this.warnOfNoise(line),
    });
    this.connection = acp
      .client({ name: 'wilk' })
      .onNotification('session/update', ({ params }) => this.take(params))
      .onRequest('session/request_permission', ({ params }) => this.listener?.onPermission(params) ?? CANCELLED)
      .connect(stream);
  }

  get isOpen(): boolean {
    return !this.closing && !this.connection.signal.aborted;
  }

  get isConfined(): boolean {
    return this.options.isConfined ?? false;
  }

  /** Tells the user what the sandbox stopped, going by the output of a call that failed. */
  explain(output: string): void {
    for (const cause of this.options.launch.causesIn(output)) this.options.warn(cause);
  }

  /** Has the sandbox undo what no command may do and no mount can stop. Gives a sentence for each thing. */
  takeBack(): string[] {
    return this.options.launch.takeBack?.() ?? [];
  }

  /** Learns what the agent offers, and which one it is. */
  async greet(signal: AbortSignal): Promise<void> {
    // No `fs` or `terminal` is offered, so the agent uses its own. With `terminal_output`, some add output and exit codes.
    const clientCapabilities = { _meta: { terminal_output: true } };
    const clientInfo = { name: 'wilk', version: WILK_VERSION };
    const { PROTOCOL_VERSION: protocolVersion } = acp;
    this.offers = await this.within(
      this.request('initialize', { protocolVersion, clientCapabilities, clientInfo }),
      signal,
    );
    if (this.offers.protocolVersion !== protocolVersion)
      throw this.fault(`speaks version ${this.offers.protocolVersion} of the protocol, and Wilk ${protocolVersion}`);
    const reported = knownAgent(({ reportedName }) => reportedName === this.offers?.agentInfo?.name);
    this.agent.preset ??= reported && PRESETS[reported];
    this.agent.known = reported ?? this.agent.known;
  }

  /** Carries on the session `earlier` if the agent can, and says whether it did. */
  async open(signal: AbortSignal, earlier?: string): Promise<boolean> {
    const inTime = <Value>(request: Promise<Value>): Promise<Value> => this.within(request, signal);
    const place = { cwd: this.options.cwd, mcpServers: [] };
    const { loadSession, sessionCapabilities } = this.offers?.agentCapabilities ?? {};
    const method = sessionCapabilities?.resume ? 'session/resume' : loadSession && 'session/load';
    if (earlier !== undefined && method) {
      const loaded = await inTime(this.request(method, { ...place, sessionId: earlier }).catch(() => undefined));
      [this.sessionId, this.modes] = [earlier, loaded?.modes];
      if (loaded) return true;
    }
    const { sessionId, modes } = await inTime(this.request('session/new', place));
    if (typeof sessionId !== 'string') throw this.fault('gave its session no id');
    [this.sessionId, this.modes] = [sessionId, modes];
    return false;
  }

  /** Aborting `signal` cancels it. An agent that goes on regardless is ended. */
  async prompt(text: string, listener: PromptListener, signal: AbortSignal): Promise<acp.PromptResponse> {
    const { sessionId } = this;
    await this.within(this.makeItAsk(), signal);
    let timer: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      this.connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
      timer = setTimeout(() => void this.close(), CANCEL_MS);
    };
    signal.throwIfAborted();
    signal.addEventListener('abort', cancel);
    this.listener = listener;
    try {
      return await this.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    } finally {
      this.listener = undefined;
      signal.removeEventListener('abort', cancel);
      clearTimeout(timer);
      if (this.unreadUpdates > 0) this.options.warn(`${this.agent.name} sent updates that Wilk can't read or show.`);
    }
  }

  /** Ends the program, and all that it started. */
  close(): Promise<void> {
    return (this.closing ??= this.end());
  }

  private async end(): Promise<void> {
    await this.options.launch.whenSafeToEnd?.();
    if (this.sessionId && this.offers?.agentCapabilities?.sessionCapabilities?.close) {
      const closed = this.connection.agent.request('session/close', { sessionId: this.sessionId });
      await Promise.race([closed.catch(() => {}), sleep(CLOSE_MS)]);
    }
    await this.service.stop();
    this.connection.close();
    await this.options.launch.close();
  }

  /** Before each prompt, since loading a session loses its mode, and the agent can change that itself. */
  private async makeItAsk(): Promise<void> {
    const { modes, sessionId } = this;
    const modeId = this.agent.preset?.askingMode;
    if (!modeId || !modes || [modeId, ...STRICT_MODES].includes(modes.currentModeId)) return;
    await this.request('session/set_mode', { sessionId, modeId });
    modes.currentModeId = modeId;
  }

  private take({ sessionId, update }: acp.SessionNotification): void {
    this.unreadUpdates--;
    if (sessionId !== this.sessionId) return;
    if (update.sessionUpdate === 'current_mode_update' && this.modes) this.modes.currentModeId = update.currentModeId;
    this.listener?.onUpdate(update);
  }

  private warnOfNoise(line: string): void {
    if (this.hasWarnedOfNoise) return;
    this.hasWarnedOfNoise = true;
    this.options.warn(`${this.agent.name} prints lines that are no messages, which Wilk skips: ${oneLine(line, 120)}`);
  }

  private async request<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    try {
      const result: unknown = await this.connection.agent.request(method, params);
      return (isObject(result) ? result : {}) as acp.AgentRequestResponsesByMethod[Method];
    } catch (error) {
      if (error instanceof acp.RequestError) throw refusalBy(this.agent, error, this.offers?.authMethods ?? []);
      await this.close();
      throw this.fault(error instanceof MessageTooLong ? `${error.message}, and was ended` : await this.exited);
    }
  }

  private async within<Value>(request: Promise<Value>, signal: AbortSignal): Promise<Value> {
    const ms = this.options.startMs ?? (this.agent.preset ? KNOWN_START_MS : START_MS);
    const answered = new AbortController();
    const stop = (): void => answered.abort();
    signal.throwIfAborted();
    signal.addEventListener('abort', stop);
    const late = sleep(ms, undefined, { signal: answered.signal }).then(() => {
      throw this.fault(`did not answer within ${formatSpan(ms)}. It has to speak the Agent Client Protocol`);
    });
    try {
      return await Promise.race([request, late]);
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
    }
  }

  private fault(what: string): AgentError {
    this.explain(this.errorOutput);
    const lines = this.errorOutput.split('\n').filter((line) => line.trim() && !/^\s+at /.test(line));
    const last = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1);
    return new AgentError(`The agent ${this.agent.name} ${what}.${last ? ` It printed: ${oneLine(last, 300)}` : ''}`);
  }
}
