import { type Finding } from './verdict.js';
export interface MergedFinding extends Finding {
    agents: string[];
    /** How the others put it. */
    also?: string[];
}
/** One finding for each place, worst and most agreed first. Two findings of one reviewer stay two. */
export declare function mergeFindings(reviews: {
    agent: string;
    findings: Finding[];
}[]): MergedFinding[];
