import { say, type Reply } from './model.ts';

/** A plan, and a model that sends each step's edit and its claim in one reply. */
export function batchedPlan(count: number) {
  const names = Array.from({ length: count }, (_, index) => `file${index + 1}`);
  const replies = names.map((path, index): Reply => ({
    calls: [
      ['file_write', { path, content: 'made\n' }],
      ['plan', { action: 'complete_step', stepId: `1.${index + 1}` }],
    ],
  }));
  const plan = names.map((name) => `- [ ] Make ${name}\n  check: test -f ${name}\n`).join('');
  return { files: { 'plan.md': plan }, script: [...replies, say('Done.')] };
}

/** How many requests don't begin with the tools and messages of the one before, byte for byte. */
export function cacheBreaks(requests) {
  const texts = requests.map(({ tools, messages }) => JSON.stringify([tools, ...messages]).slice(0, -1));
  return texts.slice(1).filter((text, index) => !text.startsWith(texts[index])).length;
}
