import type { Access } from '../../model/access.js';

/** The hidden command that runs the bridge. Its one argument is an `AcpSpec` as JSON, and its stdin is the prompt. */
export const ACP_BRIDGE = '__acp';

export interface AcpSpec {
  /** The agent's executable and its arguments. */
  command: string[];
  access: Access;
  cwd: string;
  /** The folders in which `edit` may write. */
  writable: string[];
  allow_command?: string[];
  model?: string;
  session?: { id: string; mode: 'resume' | 'fork' };
}

/** A tool call, with all that the agent has said of it so far. */
export interface AcpCall {
  id: string;
  /** One of the protocol's tool kinds. */
  kind: string;
  title?: string;
  command?: string;
  /** The files that it touches or, for a command, the folder in which it runs. */
  paths: string[];
}

/** What the bridge was asking of the agent. */
export type AcpStage = 'start' | 'session' | 'model' | 'prompt';

/** A line of the bridge's output. */
export type AcpLine =
  | { type: 'session'; id: string; model?: string; version?: string }
  | { type: 'text'; text: string; message?: string }
  | { type: 'thought' }
  | { type: 'call'; call: AcpCall }
  | { type: 'denied'; call: AcpCall }
  | { type: 'result'; id: string; ok: boolean; output: string }
  /** Over the whole session. */
  | { type: 'cost'; usd: number }
  | { type: 'stop'; reason: unknown; usage?: unknown }
  /** `code` is the JSON-RPC error's, and is left out where the bridge itself gave up. */
  | { type: 'error'; stage: AcpStage; message: string; code?: number; data?: unknown };
