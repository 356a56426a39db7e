import type { Access } from '../model/access.js';
import { REDIS_URL } from '../model/variables.js';

/** What each CLI sets for the commands that it runs as a host, and that belongs to that session alone. */
const HOST_SESSIONS = [
  /^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|EFFORT|SESSION_ID|PROJECT_DIR|ENV_FILE|PLUGIN_(ROOT|DATA)))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(SESSION|CHILD|MESSAGING|STARTER|PERSONS)_\w+)$/,
  /^CODEX_(THREAD_ID|SESSION_ID|CI|VERSION|TOOL_CALL_ID|SANDBOX(_NETWORK_DISABLED)?)$/,
  /^(CODEBUDDY(_(SESSION_ID|PROJECT_DIR|SERVICE_PROXY_URL))?|QWEN_CODE(_(SESSION_ID|PROJECT_DIR|MESSAGING_\w+))?)$/,
  /^(GEMINI_CLI|OPENCODE(_PID)?|COPILOT_(CLI|AGENT_SESSION_ID))$/,
];

/** Git sets these for a hook. With them, git in a worktree would change the caller's index and branch. */
const CALLERS_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH)$/;

const MODEL_KEYS =
  /^(ANTHROPIC|AZURE_OPENAI|CEREBRAS|CLAUDE_CODE|CODEBUDDY|CODEX|COHERE|COPILOT|DASHSCOPE|DEEPSEEK|FIREWORKS|GEMINI|GOOGLE|GROQ|KIMI|MINIMAX|MISTRAL|MOONSHOT|OPENAI|OPENCODE|OPENROUTER|PERPLEXITY|QWEN|TOGETHER|XAI|ZAI|ZHIPUAI)_(\w+_)?(KEY|TOKEN)$|^AWS_BEARER_TOKEN_BEDROCK$/;

const GITHUB_TOKENS = /^(GH|GITHUB)_(\w+_)?(TOKEN|PAT)$/;

const VENDORS_SERVERS: Record<string, string> = {
  ANTHROPIC: 'https://api.anthropic.com',
  OPENAI: 'https://api.openai.com',
  GOOGLE: 'https://generativelanguage.googleapis.com',
};

/** Whether this value of a server's variable leaves a CLI with that variable's vendor. */
export function isVendorsServer(name: string, url: string | undefined): boolean {
  return !url || URL.parse(url)?.origin === (VENDORS_SERVERS[name.split('_')[0] as string] ?? '');
}

export function isModelKey(name: string): boolean {
  return MODEL_KEYS.test(name);
}

/** The caller's environment less the host's session and, below `full`, less credentials that are not in `own`. */
export function inheritedEnvironment(env: NodeJS.ProcessEnv, own: string[], access: Access): NodeJS.ProcessEnv {
  const passes = (name: string): boolean =>
    !HOST_SESSIONS.some((pattern) => pattern.test(name)) &&
    !CALLERS_REPOSITORY.test(name) &&
    (access === 'full' || own.includes(name) || !(isModelKey(name) || GITHUB_TOKENS.test(name) || name === REDIS_URL));
  return Object.fromEntries(Object.entries(env).filter(([name]) => passes(name.toUpperCase())));
}
