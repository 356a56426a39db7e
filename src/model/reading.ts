import type { AgentEvent, Denial, ToolEvent } from './event.js';
import type { Failure } from './failure.js';
import { isFileWrite, writingParts } from './shell.js';
import type { Usage } from './usage.js';

/** The CLI's retries since the model last finished a message. */
export interface Retries {
  last: Failure;
  delay_ms?: number;
  count: number;
  firstAt: number;
  /** The latest run of retries with one cause. */
  sameCause: { count: number; firstAt: number; lastAt: number };
  /** Output has arrived since the last retry. */
  recovering: boolean;
}

/** All that an attempt's log has shown so far. Its size does not grow with the log's. */
export interface Reading {
  started?: Extract<AgentEvent, { type: 'started' }>;
  answered: boolean;
  /** Model turns that called tools. */
  toolTurns: number;
  turn: { isCounted: boolean; isAnnounced: boolean };
  lastText: string;
  arrivingText: string;
  final?: { answer?: string; failure?: Failure; at: number };
  retries?: Retries;
  lastError?: Failure;
  usage?: Usage;
  totals?: Usage;
  openTools: Map<string, ToolEvent>;
  written: Set<string>;
  writingCommands: Set<string>;
  denied: Denial[];
  deniedWrite?: Denial;
  warnings: string[];
  stderr: string[];
}

const MAX_LISTED = 20;
const MAX_REMEMBERED = 10_000;

export function newReading(): Reading {
  return {
    answered: false,
    toolTurns: 0,
    turn: { isCounted: false, isAnnounced: false },
    lastText: '',
    arrivingText: '',
    openTools: new Map(),
    written: new Set(),
    writingCommands: new Set(),
    denied: [],
    warnings: [],
    stderr: [],
  };
}

export function textSoFar(reading: Reading): string {
  return reading.final?.answer || reading.arrivingText || reading.lastText;
}

/** Folds in one event, seen at time `at`. */
export function absorb(reading: Reading, event: AgentEvent, at: number): void {
  switch (event.type) {
    case 'started':
      reading.started = { ...reading.started, ...event };
      break;
    case 'delta':
      reading.arrivingText += event.text;
      reading.final = undefined;
      if (reading.retries) reading.retries.recovering = true;
      break;
    case 'text':
      noteProgress(reading);
      reading.lastText = event.text;
      reading.arrivingText = '';
      break;
    case 'turn':
      reading.turn = { isCounted: false, isAnnounced: true };
      break;
    case 'tool':
      noteProgress(reading);
      reading.toolTurns += Number(!reading.turn.isCounted);
      reading.turn.isCounted = true;
      if (reading.openTools.size < MAX_REMEMBERED && (event.writes || event.shell))
        reading.openTools.set(event.id, event);
      break;
    case 'tool_result':
      reading.turn.isCounted &&= reading.turn.isAnnounced;
      noteToolResult(reading, event.id, event.ok);
      break;
    case 'retry':
      reading.arrivingText = '';
      reading.retries = withRetry(reading.retries, event, at);
      break;
    case 'error':
      reading.lastError = event.failure;
      break;
    case 'usage':
      reading.usage = event.usage ?? reading.usage;
      reading.totals = event.totals ?? reading.totals;
      break;
    case 'denied':
      if (event.write || isFileWrite(event.denial.input ?? '')) reading.deniedWrite ??= event.denial;
      if (reading.denied.length < MAX_LISTED) reading.denied.push(event.denial);
      break;
    case 'warning':
      if (reading.warnings.length < MAX_LISTED) reading.warnings.push(event.message);
      break;
    case 'stderr':
      // An error's first lines name it and its last lines end it, so the middle goes.
      if (reading.stderr.push(event.text) > MAX_LISTED) reading.stderr.splice(MAX_LISTED / 2, 1);
      break;
    case 'final':
      reading.final = { answer: event.answer, failure: event.failure, at };
  }
}

function noteProgress(reading: Reading): void {
  reading.answered = true;
  reading.retries = undefined;
  reading.lastError = undefined;
  reading.final = undefined;
}

function noteToolResult(reading: Reading, id: string, ok: boolean): void {
  const tool = reading.openTools.get(id);
  reading.openTools.delete(id);
  if (!tool || !ok || reading.written.size + reading.writingCommands.size >= MAX_REMEMBERED) return;
  for (const path of tool.writes ?? []) reading.written.add(path);
  if (tool.shell) for (const part of writingParts(tool.input)) reading.writingCommands.add(part);
}

function withRetry(before: Retries | undefined, retry: Extract<AgentEvent, { type: 'retry' }>, at: number): Retries {
  const run = before?.last.cause === retry.failure.cause ? before.sameCause : { count: 0, firstAt: at };
  return {
    last: retry.failure,
    delay_ms: retry.delay_ms,
    count: (before?.count ?? 0) + 1,
    firstAt: before?.firstAt ?? at,
    sameCause: { count: run.count + 1, firstAt: run.firstAt, lastAt: at },
    recovering: false,
  };
}
