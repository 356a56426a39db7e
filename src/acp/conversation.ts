import { setTimeout as sleep } from 'node:timers/promises';
import {
  AGENT_METHODS,
  type InitializeRequest,
  PROTOCOL_VERSION,
  type PromptRequest,
  RequestError,
} from '@agentclientprotocol/sdk';
import type { AcpLine, AcpSpec, AcpStage } from '../adapters/acp/spec.js';
import { objectOf, textOf } from '../adapters/json.js';
import { messageOf } from '../model/error.js';
import { VERSION } from '../model/version.js';
import { type Connection, Disconnected } from './connection.js';
import { chooseModel, openSession } from './session.js';
import type { Turn } from './turn.js';

const QUIET_MS = 300;
const MAX_REPLAY_MS = 10_000;

export interface Conversation {
  agent: Connection;
  turn: Turn;
  spec: AcpSpec;
  prompt: string;
  emit(line: AcpLine): void;
}

/** Takes the agent through one turn. Gives the last line, or nothing if the agent went away first. */
export async function converse({ agent, turn, spec, prompt, emit }: Conversation): Promise<AcpLine | undefined> {
  let stage: AcpStage = 'start';
  try {
    const hello = await agent.request<InitializeRequest>(AGENT_METHODS.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      // With no files or terminals of ours, the agent uses its own tools and asks before it does.
      clientCapabilities: {},
      clientInfo: { name: 'subagent-cli', version: VERSION },
    });
    if (hello.protocolVersion !== PROTOCOL_VERSION) {
      throw new Error(`The agent speaks version ${hello.protocolVersion} of ACP, not ${PROTOCOL_VERSION}`);
    }
    stage = spec.session ? 'session' : 'start';
    const session = await openSession(agent, objectOf(hello.agentCapabilities), spec);
    stage = 'model';
    const model = await chooseModel(agent, session, spec.model);
    emit({ type: 'session', id: session.id, model, version: textOf(objectOf(hello.agentInfo).version) });
    if (spec.session) await historyEnds(turn);
    stage = 'prompt';
    turn.begin(session.id);
    const { stopReason, usage } = await agent.request<PromptRequest>(AGENT_METHODS.session_prompt, {
      sessionId: session.id,
      prompt: [{ type: 'text', text: prompt }],
    });
    return { type: 'stop', reason: stopReason, usage };
  } catch (error) {
    if (error instanceof Disconnected) return undefined;
    const { code, data } = error instanceof RequestError ? error : { code: undefined, data: undefined };
    return { type: 'error', stage, message: messageOf(error), code, data };
  } finally {
    turn.end();
  }
}

/** Some agents go on replaying a session after they have said that it is loaded. */
async function historyEnds(turn: Turn): Promise<void> {
  const deadline = Date.now() + MAX_REPLAY_MS;
  do await sleep(QUIET_MS);
  while (Date.now() - turn.heardAt < QUIET_MS && Date.now() < deadline);
}
