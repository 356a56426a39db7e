import type { Access } from '../model/access.js';
import type { Adapter } from './adapter.js';
import { ADAPTERS } from './registry.js';

const OTHER_HOSTS_SESSIONS =
  /^(AI_AGENT|CODEBUDDY(_(SESSION_ID|PROJECT_DIR|SERVICE_PROXY_URL))?|QWEN_CODE(_SESSION_ID)?|GEMINI_CLI|OPENCODE(_PID)?|COPILOT_(CLI|AGENT_SESSION_ID))$/;

const MODEL_KEYS =
  /^(ANTHROPIC|AZURE_OPENAI|CEREBRAS|CODEBUDDY|COHERE|COPILOT|DASHSCOPE|DEEPSEEK|FIREWORKS|GEMINI|GOOGLE|GROQ|KIMI|MINIMAX|MISTRAL|MOONSHOT|OPENAI|OPENCODE|OPENROUTER|PERPLEXITY|QWEN|TOGETHER|XAI|ZAI|ZHIPUAI)_(\w+_)?(KEY|TOKEN)$/;

const GITHUB_TOKENS = /^(GH|GITHUB)_(\w+_)?(TOKEN|PAT)$/;

/** The caller's environment less the host's session and, below `full`, less credentials that are not this CLI's. */
export function inheritedEnvironment(env: NodeJS.ProcessEnv, adapter: Adapter, access: Access): NodeJS.ProcessEnv {
  const isSession = (name: string): boolean =>
    OTHER_HOSTS_SESSIONS.test(name) || ADAPTERS.some(({ sessionVariables }) => sessionVariables.test(name));
  const isCredential = (name: string): boolean =>
    MODEL_KEYS.test(name) || GITHUB_TOKENS.test(name) || ADAPTERS.some(({ credentials }) => credentials.includes(name));
  const passes = (name: string): boolean =>
    !isSession(name) && (access === 'full' || adapter.credentials.includes(name) || !isCredential(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => passes(name.toUpperCase())));
}
