import { AgentError } from '../../acp/errors.ts';
import { tellModel } from '../../runtime/notices.ts';
import { wholeText } from '../../text/sanitise.ts';
import { runOtherAgent } from '../other-agent.ts';
import { noteSubject } from '../session-plan.ts';
import { briefing } from './briefing.ts';
import { cutShortBy, stoppedBy, type Assignment, type WorkEnding, type Worker } from './worker.ts';

const LONGEST_MATCHED = 1000;
const LAST_WORD = /^[\s>*_`#-]*(DONE|BLOCKED)[*_`]*(?:[:.!—–]|\s-|\s*$)[\s*_`]*(.*?)[\s*_`]*$/;

const SUBJECT = /^[ \t>*_`#-]*SUBJECT[*_`]*:[ \t*_]*(`?)(.+?)\1[ \t*_]*$/m;

/** How the agent says that a step ended. "Done." in a sentence is only the end of its turn. */
export function endingIn(reply: string): WorkEnding | undefined {
  const lines = reply.split('\n').filter((line) => /\w/.test(line));
  const words = lines.map((line) => LAST_WORD.exec(line.slice(0, LONGEST_MATCHED)));
  const at = words.findLastIndex(Boolean);
  const [, word, begun = ''] = words[at] ?? [];
  const line = lines[at] ?? '';
  const rest = line.length > LONGEST_MATCHED ? line.slice(line.indexOf(begun)) : begun;
  if (word === 'BLOCKED')
    return { status: 'blocked', reason: wholeText([rest, ...lines.slice(at + 1)].join('\n')) || wholeText(reply) };
  return word && at === lines.length - 1 ? { status: 'done', said: rest || reply } : undefined;
}

function howToEnd({ turn: { workspace, session }, run: { file } }: Assignment): string {
  return [
    'When the step is done, end your reply with a line "DONE: <what later steps should know>". That claims it.',
    ...(workspace.worktree ? ['Before it, a line "SUBJECT: <subject>" names its commit.'] : []),
    `If it can't be done, end with a line "BLOCKED: <why>".`,
    `Wilk runs any check and marks ${file.name} itself${workspace.worktree ? ", and commits your work, so don't" : ''}.`,
    ...(session.invocation.unattended ? ['Nobody is there to answer questions.'] : []),
  ].join(' ');
}

async function converse({ id, turn, context }: Assignment, name: string, keepsGoing: boolean): Promise<WorkEnding> {
  try {
    const { text: reply, ...ending } = await runOtherAgent(turn, name, context);
    if (ending.status !== 'completed') return cutShortBy(ending);
    noteSubject(turn.session, id, SUBJECT.exec(reply)?.[2]);
    const text = reply.replace(SUBJECT, '');
    return endingIn(text) ?? { status: 'undecided', reason: `${name} did not say that it is done.`, said: text };
  } catch (error) {
    return stoppedBy(error, turn, keepsGoing, error instanceof AgentError && error.kind === 'login');
  }
}

/** As `modelWorker`, for the agent `name`, which speaks the Agent Client Protocol. An error of its own costs no try. */
export function agentWorker(name: string, conversation?: string, keepsGoing = false): Worker {
  let briefedOn: Assignment | undefined;
  return {
    claimant: 'model',
    conversation,
    async work(assignment) {
      const { turn } = assignment;
      const ending = howToEnd(assignment);
      tellModel(turn, briefedOn === assignment ? ending : await briefing(assignment, !briefedOn, ending));
      briefedOn = assignment;
      return converse(assignment, name, keepsGoing);
    },
  };
}
