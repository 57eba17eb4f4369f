import { callEngine } from '../../client/connection.ts';
import { errorOf } from '../../client/requests.ts';
import { findSession } from '../../journal/catalogue.ts';
import { reveal } from '../../text/sanitise.ts';
import { loadSession } from '../load-session.ts';

/** Answers the question that a viewer would show. Whoever answers from a shell has not seen it, so it is printed. */
export async function answerSession(name: string, answer: { kind: 'yes' | 'no' }): Promise<void> {
  const { id } = findSession(name, process.cwd());
  const { question, status } = (await loadSession(id)).state;
  if (!question) throw new Error(`No question is waiting in ${id}: its status is ${status}.`);
  const { kind, prompt, subject, asker, warnings = [] } = question;
  if (kind === 'choice' && answer.kind === 'yes') {
    throw new Error(`${id} asks for a choice, not a yes or no: ${prompt} Answer it with "wilk attach ${id}".`);
  }
  const reply = await callEngine(id, { type: 'answer', id: question.id, answer });
  if (!reply) throw new Error(`The engine of ${id} has just stopped. "wilk --resume ${id}" carries on from there.`);
  if (!reply.ok) throw errorOf(reply);
  const lines = [
    `${answer.kind === 'yes' ? 'Approved' : 'Denied'} in ${id}${asker ? `, for ${asker}` : ''}: ${prompt}`,
    ...warnings.map((warning) => `⚠ ${warning}`),
    kind === 'command' ? `$ ${subject}` : subject,
  ];
  process.stdout.write(`${reveal(lines.join('\n')).trimEnd()}\n`);
}
