import { type Finding, SEVERITIES } from './verdict.js';

/** Reviewers seldom name the very same line for one defect. */
const NEAR_LINES = 2;

export interface MergedFinding extends Finding {
  agents: string[];
  /** How the others put it. */
  also?: string[];
}

/** One finding for each place, worst and most agreed first. Two findings of one reviewer stay two. */
export function mergeFindings(reviews: { agent: string; findings: Finding[] }[]): MergedFinding[] {
  const merged: MergedFinding[] = [];
  const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
  let rest = reviews.flatMap(({ agent, findings }, review) => findings.map((finding) => ({ agent, review, finding })));
  rest.sort((a, b) => rank(a.finding) - rank(b.finding));
  while (rest[0]) {
    const { finding: first } = rest[0];
    const near = rest
      .filter(({ finding }) => distance(first, finding) <= NEAR_LINES)
      .sort((a, b) => distance(first, a.finding) - distance(first, b.finding));
    const same = near.filter((one, index) => near.findIndex(({ review }) => review === one.review) === index);
    const also = [...new Set(same.map(({ finding }) => finding.summary))].slice(1);
    const agents = [...new Set(same.toSorted((a, b) => a.review - b.review).map(({ agent }) => agent))];
    merged.push({ ...first, agents, also: also.length > 0 ? also : undefined });
    rest = rest.filter((one) => !same.includes(one));
  }
  return merged.sort((a, b) => rank(a) - rank(b) || b.agents.length - a.agents.length);
}

/** Without a line, only the same words are the same finding. */
function distance(a: Finding, b: Finding): number {
  if (a.file !== b.file) return Number.POSITIVE_INFINITY;
  if (a.file && a.line && b.line) return Math.abs(a.line - b.line);
  return a.summary === b.summary ? 0 : Number.POSITIVE_INFINITY;
}
