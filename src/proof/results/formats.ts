// The report formats that several runners share.
import { Parser as XmlParser } from 'htmlparser2';
import { Parser as TapParser } from 'tap-parser';
import * as z from 'zod';
import { parseJson } from '../../text/json.ts';
import type { Status, TestCase } from './cases.ts';

const JUNIT_STATUSES = new Map<string, Status>([
  ['failure', 'failed'],
  ['error', 'failed'],
  ['skipped', 'skipped'],
]);

export function junitCases(xml: string): TestCase[] {
  const cases: TestCase[] = [];
  let open: TestCase | undefined;
  const parser = new XmlParser(
    {
      onopentag(tag, { name = '', classname }) {
        // pytest gives no class to a module that it could not import, or that skipped itself.
        if (tag === 'testcase')
          cases.push((open = { name, status: 'passed', ...(classname === '' && { isFile: true }) }));
        else if (open) open.status = JUNIT_STATUSES.get(tag) ?? open.status;
      },
      onclosetag(tag) {
        if (tag === 'testcase') open = undefined;
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return cases;
}

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(z.object({ title: z.string(), status: z.string() })),
    }),
  ),
});

/** Vitest writes Jest's format too. Undefined for a text that is no such report. */
export function jestCases(json: string): TestCase[] | undefined {
  return jestReport.safeParse(parseJson(json)).data?.testResults.flatMap((file): TestCase[] => {
    if (file.status === 'failed' && !file.assertionResults.length)
      return [{ name: file.name, status: 'failed', isFile: true }];
    return file.assertionResults.map(({ title, status }) => ({
      name: title,
      status: status === 'passed' || status === 'failed' ? status : 'skipped',
    }));
  });
}

interface TapPoint {
  ok: boolean;
  name?: string;
  skip?: unknown;
  todo?: unknown;
  diag?: { type?: unknown } | null;
}

/** A test with subtests counts only if it fails by itself. */
function casesOfEvents(events: readonly unknown[][]): TestCase[] {
  let children: TestCase[] = [];
  return events.flatMap(([type, value]): TestCase[] => {
    if (type === 'child') children = casesOfEvents(value as unknown[][]);
    if (type !== 'assert') return [];
    const { ok, name = '', skip, todo, diag } = value as TapPoint;
    const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
    const inner = children;
    children = [];
    const isLeaf = !inner.length && diag?.type !== 'suite';
    const failsAlone = status === 'failed' && inner.every((child) => child.status !== 'failed');
    return isLeaf || failsAlone ? [...inner, { name, status }] : inner;
  });
}

/** Of every TAP stream in the output. */
export function tapCases(output: string): TestCase[] {
  return output
    .split(/^(?=TAP version \d+$)/m)
    .filter((stream) => stream.startsWith('TAP version'))
    .flatMap((stream) => casesOfEvents(TapParser.parse(stream)));
}
