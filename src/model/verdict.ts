import { jsonIn } from './structured.js';
import type { Attempt } from './task.js';
import { cut, oneLine } from './text.js';

/** Worst first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;

export interface Finding {
  file?: string;
  line?: number;
  severity: (typeof SEVERITIES)[number];
  summary: string;
}

export interface Verdict {
  verdict: 'approve' | 'request_changes';
  findings: Finding[];
}

const MAX_SUMMARY_CHARS = 2000;
const OTHER_WORDS: Record<string, Finding['severity']> = {
  blocker: 'critical',
  major: 'high',
  error: 'high',
  minor: 'low',
  nit: 'low',
  info: 'low',
};

/** Strict about the verdict alone: a finding is not worth a second turn for its choice of words. */
export const VERDICT_SCHEMA = {
  type: 'object',
  required: ['verdict'],
  properties: {
    verdict: { enum: ['approve', 'request_changes'] },
    findings: {
      type: 'array',
      items: {
        type: 'object',
        required: ['summary'],
        properties: {
          file: { type: ['string', 'null'], description: "From the repository's root" },
          line: { type: ['integer', 'null'], description: 'In the new version' },
          severity: { type: 'string', description: SEVERITIES.join(', ') },
          summary: { type: 'string', description: 'What goes wrong, and the smallest fix' },
        },
      },
    },
  },
};

interface Said {
  verdict: Verdict['verdict'];
  findings?: { file?: string | null; line?: number | null; severity?: string; summary: string }[];
}

/** For an answer that has matched `VERDICT_SCHEMA`. */
export function verdictIn(answer: string): Verdict {
  const { verdict, findings = [] } = (jsonIn(answer) as { value: Said }).value;
  return {
    verdict,
    findings: findings.map(({ file, line, severity = '', summary }) => ({
      file: file?.replace(/^\.\//, '') || undefined,
      line: line || undefined,
      severity: severityOf(severity.toLowerCase()),
      summary: cut(summary, MAX_SUMMARY_CHARS),
    })),
  };
}

/** What a reviewer's answer means for the gate. */
export function reviewOutcome(agent: string, answer: string): Pick<Attempt, 'outcome' | 'verdict'> {
  const verdict = verdictIn(answer);
  if (verdict.verdict === 'approve') return { verdict, outcome: { phase: 'completed' } };
  const detail = `${agent} asks for changes: ${oneLine(verdict.findings.map(describeFinding).join('; ') || answer, 600)}`;
  return { verdict, outcome: { phase: 'failed', failure: { cause: 'review', detail } } };
}

function severityOf(word: string): Finding['severity'] {
  return (
    SEVERITIES.find((known) => known === word) ?? ((Object.hasOwn(OTHER_WORDS, word) && OTHER_WORDS[word]) || 'medium')
  );
}

export function describeFinding({ file, line, severity, summary }: Finding): string {
  const place = [file, line].filter(Boolean).join(':');
  return `${place ? `${place} ` : ''}(${severity}) ${summary}`;
}
