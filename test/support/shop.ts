// The tutorial's project, and a scripted model that works through its plan.
import fs from 'node:fs';
import { say, sh, use } from './model.ts';
import { stepAsked } from './night.ts';

const EXAMPLE = 'examples/shop';
const addTest = (name: string, body: string) => `echo "\nawait test('${name}', () => ${body});" >> test/cart.test.js`;

const WORK = {
  1.1: `sed -i 's/item.price;/item.price * (item.quantity ?? 1);/' cart.js
${addTest('quantities count', 'assert.equal(total([{ price: 250, quantity: 2 }]), 500)')}`,
  1.2: `sed -i "s/    sum +=/    if (item.quantity < 0) throw new RangeError('A quantity is negative');\\n&/" cart.js
${addTest('a negative quantity is refused', 'assert.throws(() => total([{ price: 1, quantity: -1 }]))')}`,
  2.1: `echo '\nexport const shipping = (items) => (total(items) >= 5000 ? 0 : 500);' >> cart.js
sed -i 's/{ total }/{ shipping, total }/' test/cart.test.js
${addTest('a small order pays shipping', 'assert.equal(shipping([{ price: 250 }]), 500)')}`,
};
const QUESTION = 'I found no agreed rate in the repository. What should shipping cost?';

export const shopFiles = () =>
  Object.fromEntries(
    fs
      .readdirSync(EXAMPLE, { recursive: true, encoding: 'utf8' })
      .filter((path) => fs.statSync(`${EXAMPLE}/${path}`).isFile())
      .map((path) => [path, fs.readFileSync(`${EXAMPLE}/${path}`)]),
  );

export function shopModel(request) {
  const stepId = stepAsked(request);
  const [before, last] = request.messages.slice(-2);
  if (last.role === 'tool')
    return before.tool_calls[0].function.name === 'shell_exec'
      ? use('plan', { action: 'complete_step' })
      : say(QUESTION);
  const isAnswered = /free/i.test(JSON.stringify(request.messages.slice(1)));
  if (stepId !== '2.1' || isAnswered) return WORK[stepId] ? sh(WORK[stepId]) : say('Hello.');
  return use('plan', { action: 'update_task', stepId, status: 'BLOCKED', reason: QUESTION });
}
