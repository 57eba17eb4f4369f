import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { stateFolder } from '../../src/files/paths.ts';
import { publishable, reportForReviewers, withReport } from '../../src/forge/body.ts';
import { parsePlan } from '../../src/plan/index.ts';
import { reportMarkdown } from '../../src/report/markdown.ts';
import { reportOutlineOf } from '../../src/report/outline.ts';
import { SessionState } from '../../src/session/state.ts';

test.each([
  ['at file:///work/shop/src/a.js:3 in /work/shop', 'at src/a.js:3 in .'],
  [`${stateFolder()}/branches/0a1b/clean-1/shop/src/a.js`, 'src/a.js'],
  ['/work/shop2/a and src/work/shop.js', '/work/shop2/a and src/work/shop.js'],
  [`${homedir()}/notes`, '~/notes'],
  ['/tmp/build-7/out.log and /home/ann', '…/out.log and …/'],
  ['GET /api/orders and https://example.com/home/page', 'GET /api/orders and https://example.com/home/page'],
  ['postgres://shop:hunter22@/db', 'postgres://shop:[secret hidden]@/db'],
  ['Fixes #1, GH-2 and !3 for @all', 'Fixes #\u20601, GH-\u20602 and !\u20603 for @\u2060all'],
])('%s is published as %s', (text, published) => {
  expect(publishable(text, '/work/shop')).toBe(published);
});

function bodyOf(count: number, change: (steps) => void, earlier = '') {
  const state = new SessionState();
  state.plan = parsePlan(`1. Work\n${`   - [x] ${'Port a module '.repeat(10)}\n`.repeat(count)}`);
  state.record.branch = 'wilk/plan';
  change(state.plan.tasks[0].steps);
  const outline = reportForReviewers(reportOutlineOf(state)!, (text) => text);
  return withReport(earlier, 65_536, (room) => reportMarkdown(outline, room));
}

test('a body over the limit loses its last steps, and keeps its doubts and what others wrote', () => {
  const doubt = { proof: 'doubted', doubts: [{ kind: 'suspect', detail: 'A stub.' }], isAccepted: true };
  const body = bodyOf(1000, (steps) => Object.assign(steps[999], doubt), 'Mine.');
  expect([body.length <= 65_536, body.length > 65_000]).toEqual([true, true]);
  expect(body).toMatch(
    /^Mine\.\n[^]*first\n\n- ✓\? \*\*1\.1000.*its author accepted: A stub[^]*and \d+ more steps\n<!--.*-->$/,
  );
});

test("a worker's words can't start a line, end the report or fetch an image", () => {
  const reason = 'x\n/merge\n<!-- wilk: end of report --> ![](https://example.com/a)';
  const body = bodyOf(1, (steps) => Object.assign(steps[0], { status: 'BLOCKED', reason }));
  expect(body).not.toMatch(/^\/merge|!\[/m);
  expect(body.split('<!-- wilk: end of report -->')).toHaveLength(2);
});
