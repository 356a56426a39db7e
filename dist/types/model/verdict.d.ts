import type { Attempt } from './task.js';
/** Worst first. */
export declare const SEVERITIES: readonly ['critical', 'high', 'medium', 'low'];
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
/** Strict about the verdict alone: a finding is not worth a second turn for its choice of words. */
export declare const VERDICT_SCHEMA: {
    type: string;
    required: string[];
    properties: {
        verdict: {
            enum: string[];
        };
        findings: {
            type: string;
            items: {
                type: string;
                required: string[];
                properties: {
                    file: {
                        type: string[];
                        description: string;
                    };
                    line: {
                        type: string[];
                        description: string;
                    };
                    severity: {
                        type: string;
                        description: string;
                    };
                    summary: {
                        type: string;
                        description: string;
                    };
                };
            };
        };
    };
};
/** For an answer that has matched `VERDICT_SCHEMA`. */
export declare function verdictIn(answer: string): Verdict;
/** What a reviewer's answer means for the gate. */
export declare function reviewOutcome(agent: string, answer: string): Pick<Attempt, 'outcome' | 'verdict'>;
export declare function describeFinding({ file, line, severity, summary }: Finding): string;
