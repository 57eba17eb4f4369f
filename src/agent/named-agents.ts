import type { Ending } from '../runtime/context.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { agentLabel } from '../tools/delegate.ts';
import { tellModel } from '../runtime/notices.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Outcome } from '../runtime/outcome.ts';
import type { Agent } from './agent.ts';
import { runLoop } from './loop.ts';
import type { Material } from './user-messages.ts';

type Report = Outcome & { agent: string };

const SYNTHESISE =
  "The agents have ended. Answer the user's message from their reports: merge what overlaps, put what matters most " +
  'first, keep the evidence, and say who found what and where they disagree. Name any agent that did not complete, ' +
  "and what is therefore not covered. Don't repeat their work.";

async function runAgent(lead: Agent, agent: string, job: Material): Promise<Report> {
  const spec = { kind: 'agent', name: agentLabel(agent), agent } as const;
  return { agent, ...(await runNode(lead, spec, (context) => lead.delegate(context, agent, job.text, job.images))) };
}

function recordReport(lead: Agent, report: Report): Report {
  tellModel(lead, `<report agent="${report.agent}" status="${report.status}">\n${report.result}\n</report>`);
  return report;
}

/** The ending of a turn in which no agent completed. A fault that they share, such as a wrong key, is told once. */
function endingWithout(reports: Report[]): Ending {
  const reasons = [...new Set(reports.map(({ summary }) => summary))].map((summary) => {
    const names = reports.filter((report) => report.summary === summary).map(({ agent }) => agent);
    return `${names.join(', ')}: ${summary}`;
  });
  return {
    status: reports.some(({ status }) => status === 'failed') ? 'failed' : 'stopped',
    reason: reasons.join('\n'),
  };
}

async function synthesise(lead: Agent, reports: Report[], completed: number): Promise<Ending> {
  tellModel(lead, SYNTHESISE);
  let ending: Ending | undefined;
  const { status, result } = await runNode(lead, { kind: 'operation', name: 'Synthesis' }, async (context) => {
    context.start();
    const { text, ...ended } = await runLoop({ ...lead, parent: context.node, signal: context.signal });
    ending = ended;
    const from = `From ${completed < reports.length ? `${completed} of ` : ''}${plural(reports.length, 'agent')}`;
    const status = ended.status === 'stopped' ? 'interrupted' : ended.status;
    return { status, summary: oneLine(ended.reason ?? from), result: text, view: 'markdown' };
  });
  return ending ?? { status: status === 'failed' ? 'failed' : 'stopped', reason: result };
}

async function runAlone(lead: Agent, agent: string, job: Material): Promise<Ending> {
  const report = await runAgent(lead, agent, job);
  if (report.status !== 'completed') return endingWithout([recordReport(lead, report)]);
  lead.session.commit({ type: 'message', agent: lead.conversation, role: 'assistant', text: report.result });
  return { status: 'completed' };
}

/** Answers a message that begins with `@names`: with one agent's findings, or with a synthesis of several. */
export async function runNamedAgents(lead: Agent, agents: string[], job: Material): Promise<Ending> {
  const [first, second] = agents;
  if (first && !second) return runAlone(lead, first, job);
  // Each report is recorded as it comes, so that a crash or an interrupt loses none that was finished.
  const reports = await Promise.all(agents.map(async (agent) => recordReport(lead, await runAgent(lead, agent, job))));
  lead.signal.throwIfAborted();
  const completed = reports.filter(({ status }) => status === 'completed').length;
  return completed ? synthesise(lead, reports, completed) : endingWithout(reports);
}
