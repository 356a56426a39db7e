import { AGENT_METHODS, type NewSessionRequest, type SetSessionConfigOptionRequest } from '@agentclientprotocol/sdk';
import type { AcpSpec } from '../adapters/acp/spec.js';
import { type Json, listOf, objectOf, textOf, textsOf } from '../adapters/json.js';
import type { Connection } from './connection.js';

/** Agents have these, although the stable protocol does not. */
const [FORK, SET_MODEL] = ['session/fork', 'session/set_model'];
const MAX_NAMED_MODELS = 20;

export interface OpenSession {
  id: string;
  /** The agent's answer, which lists its models. */
  state: Json;
}

export async function openSession(agent: Connection, capabilities: Json, spec: AcpSpec): Promise<OpenSession> {
  const { cwd, session } = spec;
  const can = objectOf(capabilities.sessionCapabilities);
  const others = spec.writable.filter((folder) => folder !== cwd);
  const place: NewSessionRequest = {
    cwd,
    mcpServers: [],
    ...(can.additionalDirectories ? { additionalDirectories: others } : {}),
  };
  const state = await agent.request(methodFor(session, capabilities), { ...place, sessionId: session?.id });
  const id = session?.mode === 'resume' ? session.id : textOf(state.sessionId);
  if (id === undefined) throw new Error('The agent gave no id for its session');
  return { id, state };
}

function methodFor(session: AcpSpec['session'], { loadSession, sessionCapabilities }: Json): string {
  const can = objectOf(sessionCapabilities);
  if (!session) return AGENT_METHODS.session_new;
  if (session.mode === 'fork' && can.fork) return FORK;
  if (session.mode === 'resume' && can.resume) return AGENT_METHODS.session_resume;
  if (session.mode === 'resume' && loadSession) return AGENT_METHODS.session_load;
  throw new Error(`This agent cannot ${session.mode} a session`);
}

/** Gives the model in use, if the agent tells. Some accept any name and keep their default, so the name is checked. */
export async function chooseModel(
  agent: Connection,
  { id: sessionId, state }: OpenSession,
  wanted: string | undefined,
): Promise<string | undefined> {
  const setting = listOf(state.configOptions)
    .map(objectOf)
    .find(({ category, id }) => category === 'model' || id === 'model');
  const { availableModels, currentModelId } = objectOf(state.models);
  const current = textOf(setting?.currentValue ?? currentModelId);
  if (wanted === undefined || wanted === current) return current;
  // A setting's options may come in groups.
  const choices = listOf(setting ? setting.options : availableModels).flatMap(
    (choice) => objectOf(choice).options ?? choice,
  );
  const names = textsOf(choices.map(objectOf).map(({ value, modelId }) => value ?? modelId));
  if (names.length === 0) throw new Error('This agent offers no choice of model over ACP; name it in its command');
  if (!names.includes(wanted)) {
    throw new Error(`This agent has no model ${wanted}. It has: ${names.slice(0, MAX_NAMED_MODELS).join(', ')}`);
  }
  if (setting) {
    const choice: SetSessionConfigOptionRequest = { sessionId, configId: String(setting.id), value: wanted };
    await agent.request(AGENT_METHODS.session_set_config_option, choice);
  } else {
    await agent.request(SET_MODEL, { sessionId, modelId: wanted });
  }
  return wanted;
}
