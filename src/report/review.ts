// What the report says of a step's review.
import type { Review } from '../protocol/review.ts';
import { formatCost, listOf, plural } from '../text/format.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';
import type { RunReport } from './report.ts';
import type { Detail } from './rows.ts';

const TESTS_NAMED = 4;

export interface ReportedFinding {
  text: string;
  check: string;
  /** What the check printed when it failed. */
  output: string;
  tests: { path: string; text: string }[];
  mended: boolean;
}

export interface ReportedReview {
  by: string;
  /** Why there was none after all. */
  failure: string | null;
  /** Only those that were proved. */
  findings: ReportedFinding[];
  /** The reviewer's tests that landed with the step. */
  testsAdded: string[];
  /** Part of the step's own. */
  cost: number | null;
}

export function reportedReview({ by, failure, findings, testsAdded = [], cost }: Review): ReportedReview {
  return {
    by,
    failure: failure ?? null,
    findings: findings.map(({ text, check, output, tests, isMended = false }) => ({
      text,
      check,
      output,
      tests: tests.map((test) => ({ path: test.path, text: test.text })),
      mended: isMended,
    })),
    testsAdded,
    cost: cost ?? null,
  };
}

/** Why a remark is no finding is said by Wilk, so that stays outside the quotation marks. */
const quoted = (remark: string): string => remark.replace(/^([^]*?)( \(Not proved: .*\))?$/, '"$1"$2');

/** The lines under a step. A finding that stands on a step that is done is one of its doubts, and is shown there. */
export function reviewDetails(review: ReportedReview, remarks: readonly string[], isDone: boolean): Detail[] {
  const { by, failure, findings, testsAdded, cost } = review;
  const spent = cost === null ? '' : ` · ${formatCost(cost)}`;
  if (failure !== null) return [{ label: 'Not reviewed', text: oneLine(failure) + spent }];
  const mended = findings.filter((finding) => finding.mended);
  const found = findings.length
    ? `${plural(findings.length, 'fault')} proved${mended.length ? `, ${mended.length} mended` : ''}`
    : 'no fault proved';
  const added = testsAdded.length ? ` · added ${listOf(testsAdded, TESTS_NAMED)}` : '';
  return [
    { label: 'Reviewed', text: oneLine(`by ${by} · ${found}${added}${spent}`) },
    ...(isDone ? mended : findings).map(({ text }) => ({ label: isDone ? 'Mended' : 'Found', text })),
    ...remarks.map((text) => ({ label: "The reviewer's opinion", text: quoted(text) })),
  ];
}

/** For `wilk prove`, which has no worker to hand them to: each finding with its failure, and its tests to copy. */
export function findingsText({ steps }: RunReport): string {
  const parts = steps.flatMap(({ id, review }) =>
    (review?.findings ?? []).flatMap(({ text, check, output, tests }) => [
      `Finding in ${id}: ${text}\n$ ${check}\n${output}`,
      ...tests.map((test) => `--- ${test.path}\n${test.text}`),
    ]),
  );
  return parts.map((part) => `\n${sanitise(part).trimEnd()}\n`).join('');
}
