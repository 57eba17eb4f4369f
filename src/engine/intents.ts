import type { Intent, IntentReply, IntentResult, IntentOf } from '../protocol/intents.ts';
import type { PreparedRun } from '../run/start.ts';
import { branchNameOf, converse } from '../run/supervise.ts';
import { UsageError, messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { rewind, userMessagesOf } from './rewind.ts';
import type { Engine } from './engine.ts';
import { sessionDiff, undoOrRedo } from './undo.ts';
import { Refusal } from '../../machines/refusal.ts';
import { settingsSwitchedBy } from '../protocol/mode.ts';
import { requireSandbox } from '../exec/sandbox/programs.ts';
import { interruptNode } from '../runtime/nodes.ts';
import { userSettingsFile } from '../config/paths.ts';
import { OWN_KEY_VARIABLE, settingsChosenBy } from '../config/profiles.ts';
import { requireAgent } from '../config/acp-agents.ts';
import { OWN_AGENT, otherAgent, type Settings } from '../config/settings.ts';
import { validValue } from '../config/validate.ts';
import { modelNames } from '../llm/listing.ts';
import { serverOf } from '../llm/server.ts';
import { compactNow } from '../agent/context/compact.ts';
import { commandCalledBy, listCustomCommands } from '../agent/custom/commands.ts';
import { wasImportApproved } from '../agent/instructions.ts';
import { leadAgent } from '../agent/lead-agent.ts';
import { doubtAboutModel, requireModel, requirePrice } from '../agent/model.ts';
import { readAddressees } from '../agent/respond.ts';
import { findItem } from '../plan/items.ts';
import { tellModel, warn } from '../runtime/notices.ts';
import { perSession, type Ending, type Turn } from '../runtime/context.ts';
import { runCommandNode } from '../tools/command.ts';
import type { Location } from '../workspace/location.ts';
import { Semaphore } from '../exec/semaphore.ts';

/** `stop` is handled by `Lifetime`. */
type Handled = Exclude<Intent, { type: 'stop' }>;
type Handler<Of> = (engine: Engine, intent: Of) => IntentResult | void | Promise<IntentResult | void>;

const BUSY = 'A turn is under way. Wait for it, or interrupt it.';

/** Checking a message is asynchronous, so a lock keeps messages in order. */
const messageLockOf = perSession(() => new Semaphore(1));

/** The user's own `run:` line. The model hears of it with the next message. */
async function runOwnCommand(turn: Turn, command: string, userEnv: Record<string, string>): Promise<Ending> {
  const { status, summary, result, exitCode } = await runCommandNode(turn, { command, origin: 'user', userEnv });
  if (status === 'skipped') return { status: 'stopped', reason: summary };
  tellModel(turn, `The user ran a command:\n$ ${command}\n${result}`);
  if (status === 'interrupted') return { status: 'stopped', reason: summary };
  // The node already shows an exit code.
  return status === 'failed'
    ? { status, reason: exitCode === undefined ? summary : undefined }
    : { status: 'completed' };
}

function settingsFor(server: IntentOf<'list_models'>['server']): Partial<Settings> {
  if (!server) return {};
  return {
    base_url: validValue('base_url', server.baseUrl.trim()) as string,
    api_key_env: validValue('api_key_env', server.apiKeyEnv?.trim() || OWN_KEY_VARIABLE) as string,
  };
}

/** Throws a `Refusal` unless a model is at work on that step. */
function requireSteerable({ state }: Engine, id: string): void {
  if (!state.run.attempts[id]?.conversation)
    throw new Refusal(`Step ${id} is not at work, so the message was not sent.`);
  if (findItem(state.plan, id)?.step.run) throw new Refusal(`Step ${id} is a command, so it has no model to steer.`);
}

async function startRun(engine: Engine, prepare: () => Promise<PreparedRun | undefined>): Promise<IntentResult> {
  return messageLockOf(engine).run(async () => {
    if (engine.state.isWorking) throw new Refusal(BUSY);
    const run = await prepare();
    if (!run) return {};
    if (engine.state.isWorking) {
      await run.abandon();
      throw new Refusal(BUSY);
    }
    engine.turns.startUnsupervised(run.title, run.work);
    return { items: run.preamble };
  });
}

/** A handler that throws refuses its intent, and the viewer is told why. */
const HANDLERS: { [Type in Handled['type']]: Handler<IntentOf<Type>> } = {
  async prompt(engine, { text, attached, step }) {
    if (!text.trim()) throw new UsageError('The message is empty. Write what to do.');
    await messageLockOf(engine).run(async () => {
      if (step !== undefined) requireSteerable(engine, step);
      const agent = otherAgent(engine.invocation.settings.with);
      if (agent) requireAgent(engine.invocation, agent, engine.project.root);
      // A message in mid-run may be for an agent that "with:" has brought in.
      else if (!engine.state.isWorking || !engine.state.acpSessions.size) {
        await readAddressees(engine, text);
        await requireModel(engine);
        await requirePrice(engine);
      }
      // Here, so that a branch which can't be worked on is the user's mistake and no failed turn.
      if ((branchNameOf(engine) ?? engine.invocation.unattended) && !engine.state.isWorking)
        await (await import('../run/branch/prompt-turn.ts')).branchOf(engine.planner, text);
      if (engine.state.isWorking) engine.commit({ type: 'queued', text, attached, step });
      else engine.turns.start(text, (turn) => converse(engine.planner, turn, { text, attached }));
    });
  },

  take_back(engine) {
    const last = engine.state.queue.at(-1);
    if (!last) throw new Refusal('No message is queued.');
    engine.commit({ type: 'unqueued', entry: last.seq });
    return { text: last.text };
  },

  run_command(engine, { command, env = engine.invocation.env }) {
    if (!command) throw new UsageError('Write the command after "run:", such as "run: npm test".');
    engine.secrets.learn({ ...engine.invocation, env });
    engine.turns.join(`run: ${command}`, (turn) => runOwnCommand(turn, command, env));
  },

  async compact(engine) {
    if (!engine.state.turn) throw new Refusal('There is nothing to compact yet.');
    if (engine.state.mode?.agent) throw new Refusal(`${engine.state.mode.agent} compacts its conversation itself.`);
    await requireModel(engine);
    engine.turns.startUnsupervised('/compact', async (turn) => compactNow(await leadAgent(turn, engine.planner.hooks)));
  },

  complete: async (engine, { prefix }) => ({
    items: await (await import('../agent/completions.ts')).completions(engine, prefix),
  }),

  list_commands: async ({ project }) => ({ commands: await listCustomCommands(project.root) }),

  async find_command({ project }, { name }) {
    return { text: (await commandCalledBy(`/${name}`, project.root))?.file.name };
  },

  async list_loaded(engine) {
    const { describeInventory, takeInventory } = await import('../agent/custom/inventory.ts');
    const mayImport = (file: Location): Promise<boolean> => wasImportApproved(engine, file);
    return {
      text: describeInventory(await takeInventory(engine.project.root, engine.invocation.settings, { mayImport })),
    };
  },

  async list_models({ invocation: { settings, env } }, { server }) {
    const profiles = server ? [] : Object.keys(settings.profiles);
    const listing = async (): Promise<string[]> =>
      modelNames(serverOf({ settings: { ...settings, ...settingsFor(server) }, env }));
    // A server that is down is the very reason to choose another profile.
    return { items: [...profiles, ...(await (profiles.length ? listing().catch(() => []) : listing()))] };
  },

  async use_model(engine, { model: typed, server }) {
    const model = validValue('model', typed) as string;
    if (!server) {
      engine.changeSettings({ ...settingsChosenBy(engine.invocation.settings, model), with: OWN_AGENT });
      return { text: await doubtAboutModel(engine, model) };
    }
    const chosen = { model, ...settingsFor(server) };
    const { writeSetting } = await import('../config/write.ts');
    // The address goes last, so that a save that is cut short never pairs it with another server's key.
    for (const key of ['api_key_env', 'model', 'base_url'] as const)
      writeSetting(userSettingsFile(), key, chosen[key], (text) => warn(engine, text));
    if (engine.state.mode?.agent) writeSetting(userSettingsFile(), 'with', undefined, (text) => warn(engine, text));
    engine.changeSettings({ ...chosen, with: OWN_AGENT });
    return { text: `Saved in ${userSettingsFile()}.` };
  },

  async use_agent(engine, { name }) {
    requireAgent(engine.invocation, name, engine.project.root);
    (await import('../config/write.ts')).writeSetting(userSettingsFile(), 'with', name, (text) => warn(engine, text));
    engine.changeSettings({ with: name });
    return { text: `Saved in ${userSettingsFile()}.` };
  },

  configure(engine, { invocation }) {
    if (invocation.settings['commands.sandbox']) requireSandbox(invocation.env);
    engine.configure(invocation);
  },

  switch: (engine, intent) => engine.changeSettings(settingsSwitchedBy(intent, engine.invocation.settings)),

  answer: (engine, { id, answer }) => engine.questions.answer(id, answer),

  async interrupt(engine, { node, step }) {
    if (step !== undefined) {
      const controller = engine.planner.run?.controllers.get(step);
      if (!controller) throw new Refusal(`Step ${step} is not at work.`);
      controller.abort();
    } else if (node === undefined) void engine.turns.interrupt();
    else if (!interruptNode(engine, node)) throw new Refusal('That row has nothing running.');
  },

  async terminal(engine, intent) {
    await (await import('../tools/commands/send.ts')).typeAsUser(engine, intent);
    engine.viewers.flush();
  },

  expand_all: (engine) => engine.live({ type: 'expand_all' }),

  // The plan modules load on first use, since they bring in the Markdown parser.
  async run_plan(engine, options) {
    const { prepareRun } = await import('../run/start.ts');
    return startRun(engine, () => prepareRun(engine.planner, options));
  },

  async reply(engine, { replies }) {
    const { prepareReplies } = await import('../run/morning/reply.ts');
    const accepted = replies.flatMap(({ step, accept }) => (accept && step ? step : []));
    const started = await startRun(engine, () => prepareReplies(engine.planner, replies));
    return { ...started, text: accepted.length ? `Accepted step ${accepted.join(', ')}.` : undefined };
  },

  async reply_pr(engine) {
    const { preparePullRequestReplies } = await import('../run/morning/reply-pr.ts');
    let text = '';
    const started = await startRun(engine, async () => {
      const prepared = await preparePullRequestReplies(engine.planner);
      text = prepared.text;
      return prepared.run;
    });
    return { ...started, text };
  },

  async land(engine, intent) {
    const { prepareLanding } = await import('../run/morning/land.ts');
    if (engine.state.isWorking) throw new Refusal(BUSY);
    const landing = await prepareLanding(engine.planner, intent);
    if (typeof landing !== 'function') return landing;
    engine.turns.startUnsupervised(`land ${engine.state.record.branch}`, landing);
    return {};
  },

  async prove(engine, options) {
    const work = await (await import('../run/prove-range.ts')).prepareProof(engine, options);
    engine.turns.startUnsupervised(`prove ${options.range ?? ''}`, work);
  },

  async verify_plan(engine, { path }) {
    const [{ openFile }, { verifyPlan }] = await Promise.all([
      import('../run/file/edits.ts'),
      import('../run/verify.ts'),
    ]);
    const file = openFile(engine.planner, path);
    engine.turns.startUnsupervised(`verify ${file.name}`, (turn) => verifyPlan(engine.planner, turn, file));
  },

  async new_plan(engine, request) {
    const work = (await import('../run/draft/new-plan.ts')).prepareDraft(engine.planner, request);
    if (!engine.state.mode?.agent) {
      await requireModel(engine);
      await requirePrice(engine);
    }
    engine.turns.startUnsupervised(`plan ${request.goal}`, work);
  },

  save_plan: async (engine, { file }) => ({ text: (await import('../run/draft/new-plan.ts')).savePlan(engine, file) }),

  async tick(engine, { id }) {
    const { itemToTick, needsCheck, tickChecked, toggle } = await import('../run/tick.ts');
    const item = itemToTick(engine, id);
    if (needsCheck(engine, item))
      engine.turns.join(`check ${id} ${item.step.description}`, (turn) => tickChecked(engine.planner, turn, item));
    else toggle(engine.planner, item);
  },

  async undo(engine, intent) {
    if (!engine.state.record.branch || engine.state.isWorking) return undoOrRedo(engine.planner, intent);
    const undoing = await (await import('../run/branch/undo.ts')).undoOnBranch(engine.planner, intent);
    if (typeof undoing !== 'function') return undoing;
    engine.turns.startUnsupervised(`/undo ${intent.toStep ?? ''}`, undoing);
    await engine.idle();
    const { status, reason = 'It was interrupted.' } = engine.state.turn ?? {};
    if (status !== 'completed') throw new Error(reason);
    return { text: `Reverted on ${engine.state.record.branch}.` };
  },

  redo(engine, intent) {
    if (engine.state.record.branch)
      throw new Refusal('On a branch, run the plan again, or revert the revert with git.');
    return undoOrRedo(engine.planner, intent);
  },

  list_messages: (engine) => ({ items: userMessagesOf(engine).map(({ text }) => oneLine(text, 200)) }),

  rewind: (engine, intent) => rewind(engine.planner, intent),

  rename(engine, { title }) {
    if (!oneLine(title)) throw new UsageError('Write the new title, as in: /rename Date parser');
    engine.commit({ type: 'renamed', title: oneLine(title) });
  },

  diff: sessionDiff,

  read_branch: async ({ state }) => ({ branch: await (await import('../run/branch/facts.ts')).branchReader()(state) }),
};

export async function dispatch(engine: Engine, intent: Handled): Promise<IntentReply> {
  const handle = HANDLERS[intent.type] as Handler<Handled>;
  try {
    return { ok: true, ...(await handle(engine, intent)) };
  } catch (error) {
    return { ok: false, text: messageOf(error), usage: error instanceof UsageError };
  }
}
