import { Command, CommanderError, Option } from 'commander';
import { WILK_VERSION } from '../protocol/version.ts';
import { UsageError } from '../text/errors.ts';
import { didYouMean } from '../text/suggest.ts';
import {
  positive,
  withCarryOnFlags,
  withProveFlags,
  withRunFlags,
  withSessionFlags,
  type ProveFlags,
  type RunFlags,
  type SessionFlags,
} from './flags.ts';

type Flags<Names extends string, Value = boolean> = Partial<Record<Names, Value>>;

function add(parent: Command, usage: string, description: string, example: string): Command {
  return parent
    .command(usage)
    .allowExcessArguments(false)
    .description(description)
    .addHelpText('after', `\nExample:\n  ${example}`);
}

function onSession(parent: Command, name: string, description: string, example: string): Command {
  return add(parent, name, description, example).argument('[session]', 'its id, a prefix of that, or "last"', 'last');
}

// Each command's code is loaded when it runs, to keep start-up fast.
function addTasks(program: Command): void {
  const tasks = add(program, 'tasks', 'show every branch and session, live; attach, answer or stop one', 'wilk tasks');
  tasks.allowExcessArguments().action(async () => {
    const [word] = tasks.args;
    if (word === undefined) return (await import('./commands/tasks-screens.ts')).showBoard();
    const names = tasks.commands.map((command) => command.name());
    throw new UsageError(`There is no command "wilk tasks ${word}".${didYouMean(word, names)}`);
  });
  add(tasks, 'list', 'list sessions, newest first', 'wilk tasks list --active --json')
    .option('--active', 'only those that are running or waiting')
    .option('--json', 'print JSON')
    .action(async (_flags, command: Command) => (await import('./commands/tasks.ts')).listTasks(mergedFlags(command)));
  onSession(tasks, 'expand', 'print the tree with everything expanded', 'wilk tasks expand --all')
    .option('--all', 'expand every row, in attached dashboards too')
    .action(async (session: string) => (await import('./commands/tasks-export.ts')).expandTasks(session));
  onSession(tasks, 'report', 'print what a run landed, and what needs you', 'wilk tasks report last')
    .option('--json', 'print JSON')
    .action(async (session: string, _flags, command: Command) =>
      (await import('./commands/tasks-report.ts')).printReport(session, mergedFlags(command)),
    );
  onSession(tasks, 'export', 'write a session to a file', 'wilk tasks export last --format html')
    .addOption(new Option('--format <format>', 'the kind of file (default: json)').choices(['json', 'md', 'html']))
    .option('--output <file>', 'where to write it; - for standard output')
    .action(async (session: string, flags: Flags<'format' | 'output', string>) =>
      (await import('./commands/tasks-export.ts')).exportSession(session, flags),
    );
  onSession(tasks, 'replay', 'play a session back; nothing runs', 'wilk tasks replay last --speed 4')
    .option('--speed <n>', 'how many times faster', positive, 1)
    .action(async (session: string, { speed }: { speed: number }) =>
      (await import('./commands/tasks-screens.ts')).replaySession(session, speed),
    );
  for (const [name, kind] of Object.entries({ approve: 'yes', deny: 'no' } as const)) {
    onSession(tasks, name, `say ${kind} to a session's question`, `wilk tasks ${name} 3fa8`).action(
      async (session: string) => (await import('./commands/tasks-answer.ts')).answerSession(session, { kind }),
    );
  }
  onSession(tasks, 'stop', "end a session's turn, jobs and engine", 'wilk tasks stop last').action(
    async (session: string) => (await import('./commands/tasks.ts')).stopSession(session),
  );
  add(tasks, 'delete <session>', 'delete a session', 'wilk tasks delete 3fa8').action(async (session: string) =>
    (await import('./commands/tasks.ts')).deleteSession(session),
  );
  add(
    tasks,
    'prune',
    'preview, then free what merged branches left, and delete old sessions',
    'wilk tasks prune --older-than 30d',
  )
    .option('--older-than <age>', 'also delete sessions that have been idle this long, such as 12h, 30d or 8w')
    .option('--yes', 'delete without asking')
    .action(async (flags: { olderThan?: string; yes?: boolean }) =>
      (await import('./commands/tasks-prune.ts')).prune(flags),
    );
}

function addConfig(program: Command): void {
  const commands = (): Promise<typeof import('./commands/config.ts')> => import('./commands/config.ts');
  const config = add(program, 'config', 'read and change settings', 'wilk config set model gpt-5.5');
  const scoped = (usage: string, description: string, example: string): Command =>
    add(config, usage, description, example).option('--project', "the project's .wilkrc.json, not your own settings");
  scoped('set <key> <value>', 'change a setting', `wilk config set commands.allow '["git diff", "npm test"]'`).action(
    async (key: string, value: string, flags: Flags<'project'>) => (await commands()).setConfig(key, value, flags),
  );
  scoped('get <key>', "print a setting's value", 'wilk config get tasks.max_children').action(
    async (key: string, flags: Flags<'project'>) => (await commands()).getConfig(key, flags),
  );
  scoped('unset <key>', 'remove a setting', 'wilk config unset model').action(
    async (key: string, flags: Flags<'project'>) => (await commands()).unsetConfig(key, flags),
  );
  scoped('list', 'print every setting, and where it comes from', 'wilk config list').action(
    async (flags: Flags<'project'>) => (await commands()).listConfig(flags),
  );
  add(program, 'trust', "accept this project's settings as they now stand", 'wilk trust').action(async () =>
    (await commands()).trustProject(),
  );
}

function addSessions(program: Command): void {
  withSessionFlags(program)
    .argument('[prompt...]', 'what to do; begin with @name to use agents, and add @- to attach standard input')
    .option('--acp', 'serve an editor over the Agent Client Protocol, on standard input and output')
    .action(async (words: string[], flags: SessionFlags & Flags<'acp'>) =>
      flags.acp
        ? (await import('./commands/acp.ts')).serveAcp(words, flags)
        : (await import('./commands/prompt.ts')).startOnPrompt(words, flags),
    );
  withRunFlags(
    withSessionFlags(
      add(program, 'run <plan.md>', 'work through a plan file', 'wilk run plan.md --unattended --detach'),
    ),
  )
    .option('--dry-run', 'only rehearse the run on a branch; asks no model')
    .action(async (file: string, flags: RunFlags, command: Command) =>
      (await import('./commands/run.ts')).runPlanFile(file, flags, mergedFlags(command)),
    );
  withProveFlags(
    add(
      program,
      'prove [range]',
      "judge anybody's commits by the project's tests; needs no model",
      'wilk prove main..HEAD --each',
    ),
  ).action(async (range: string | undefined, flags: ProveFlags, command: Command) =>
    (await import('./commands/prove.ts')).proveRange(range, flags, mergedFlags(command)),
  );
  withCarryOnFlags(
    add(
      program,
      'reply [step] [words]',
      'answer or change a step of the last run on a branch',
      'wilk reply 2.1 "Use the comma"',
    )
      .option('--accept', 'take its doubts or changed tests as they are')
      .option('--pr', "take the pull request's unresolved threads and failed CI as replies"),
  ).action(async (step: string | undefined, words: string | undefined, _flags, command: Command) =>
    (await import('./commands/reply.ts')).reply(step, words, mergedFlags(command)),
  );
  withCarryOnFlags(
    add(program, 'land [branch]', "preview, then take a run's branch into the one that it started from", 'wilk land')
      .option('--yes', 'land without asking')
      .option('--pr', 'push it instead, and open or update a draft pull request'),
  ).action(async (branch: string | undefined, _flags, command: Command) =>
    (await import('./commands/land.ts')).land(branch, mergedFlags(command)),
  );
  onSession(program, 'attach', "open a session's dashboard", 'wilk attach last --host box')
    .option('--host <destination>', 'reach it over ssh, and draw here')
    .action(async (session: string, flags: Flags<'host', string>) =>
      (await import('./commands/attach.ts')).attach(session, flags),
    );
  program
    .command('relay <session>', { hidden: true })
    .option('--after <seq>', 'the last event that the viewer has', Number, 0)
    .action(async (session: string, { after }: { after: number }) =>
      (await import('./commands/relay.ts')).relay(session, after),
    );
  onSession(program, 'undo', "preview, then take back the last turn's file changes", 'wilk undo --yes')
    .option('--yes', 'undo without asking')
    .action(async (session: string, flags: Flags<'yes'>) => (await import('./commands/undo.ts')).undo(session, flags));
}

/** A flag counts whether it was typed before the command's name or after it. */
function mergedFlags(command: Command): SessionFlags {
  const typed = [command.parent?.parent, command.parent, command].flatMap((level) =>
    Object.entries(level?.opts() ?? {}).filter(([name]) => level?.getOptionValueSource(name) === 'cli'),
  );
  return Object.fromEntries(typed);
}

export function buildProgram(): Command {
  const program = new Command('wilk')
    .description('A terminal dashboard for a coding agent.')
    .version(WILK_VERSION)
    .enablePositionalOptions()
    .helpCommand(true)
    .exitOverride()
    .showHelpAfterError('Add --help to see how it is used. A prompt that begins like a command needs "quotes".')
    .addHelpText('after', '\nExample:\n  wilk "fix the failing test"');
  addSessions(program);
  const plan = add(program, 'plan', 'draft and read plan files', 'wilk plan show TODO.md');
  withRunFlags(
    withSessionFlags(
      add(plan, 'new [goal...]', 'have the model draft a plan file', 'wilk plan new "add a --json flag"'),
    ),
  )
    .option('--from <file>', 'make it from this document, such as an issue; - for standard input')
    .option('--output <file>', 'where to write it (default: plan.md); nothing is overwritten')
    .action(async (words: string[], flags: RunFlags, command: Command) =>
      (await import('./commands/plan-new.ts')).newPlan(words, flags, mergedFlags(command)),
    );
  add(plan, 'show <plan.md>', 'print a plan file as Wilk reads it', 'wilk plan show TODO.md --json')
    .option('--json', 'print JSON')
    .action(async (file: string, _flags, command: Command) =>
      (await import('./commands/plan-show.ts')).showPlan(file, mergedFlags(command)),
    );
  add(
    plan,
    'verify <plan.md>',
    "run the checks of a plan's ticked steps; exit 1 if one fails",
    'wilk plan verify plan.md --no-confirm',
  )
    .option('--no-confirm', 'run the checks unasked')
    .option('--json', 'print the plan as JSON, with each proof')
    .action(async (file: string, _flags, command: Command) =>
      (await import('./commands/plan-verify.ts')).verifyPlanFile(file, mergedFlags(command)),
    );
  addTasks(program);
  addConfig(program);
  const agents = add(program, 'agents', 'see the agents', 'wilk agents list');
  add(agents, 'list', 'list the agents', 'wilk agents list').action(async () =>
    (await import('./commands/agents-list.ts')).listAgents(),
  );
  const example = 'wilk doctor --base-url http://localhost:11434/v1';
  add(program, 'doctor', 'check the server, model, terminal, sandbox and project', example)
    .option('--model <name>', 'the model to check')
    .option('--base-url <url>', 'the server to check')
    .option('--with <agent>', 'the agent to check')
    .option('--profile <name>', 'the profile to check')
    .action(async (_flags, command: Command) => (await import('./commands/doctor.ts')).doctor(mergedFlags(command)));
  add(program, 'completion <shell>', 'print completion for bash, zsh or fish', 'eval "$(wilk completion bash)"').action(
    async (shell: string) => (await import('./commands/completion.ts')).printCompletion(program, shell),
  );
  return program;
}

export async function runProgram(): Promise<void> {
  try {
    await buildProgram().parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  }
}
