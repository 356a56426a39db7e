import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LLMock } from '../agents/clis/node_modules/@copilotkit/aimock/dist/index.js';

if (!process.env.SUBAGENT_SEALED) throw new Error('Real CLIs run only through scripts/sealed.mjs');

export const CLI_FOLDER = fileURLToPath(new URL('../agents/clis/node_modules/.bin', import.meta.url));
/** Nothing listens here. */
export const CLOSED_URL = 'http://127.0.0.1:9';

const usage = { input_tokens: 100, output_tokens: 10, prompt_tokens: 100, completion_tokens: 10 };
export const say = (content) => ({ content, usage });
export const call = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }], usage });
export const httpError = (status, message, type, code) => ({ status, error: { message, type, code } });

/** How the model asks each CLI for a shell command and for a file write. */
export const TOOLS = {
  claude: {
    shell: (command) => call('Bash', { command }),
    write: (file_path, text) => call('Write', { file_path, content: `${text}\n` }),
  },
  codex: {
    shell: (cmd) => call('exec_command', { cmd }),
    // Codex takes this command for its patch tool, which aimock cannot call.
    write: (path, text) =>
      call('exec_command', {
        cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\nEOF`,
      }),
  },
};

/** A model that gives these replies in order, and the last one from then on. */
export async function scriptedModel(replies, pace) {
  const mock = new LLMock({ port: 0 });
  const requests = [];
  const respond = (request) => replies[Math.min(requests.push({ at: Date.now(), ...request }), replies.length) - 1];
  mock.on({ predicate: () => true }, respond, pace);
  return { url: await mock.start(), requests, stop: () => mock.stop() };
}

/** For the errors that aimock cannot give: those with headers or extra fields. */
export async function failingServer(status, error, headers = {}) {
  const server = createServer((request, response) => {
    request.resume();
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify({ type: 'error', error }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

/** Sets a throwaway home up so that both CLIs talk to `url`, and returns their environment. */
export function pointAt(url, home, extraCodexConfig = '') {
  mkdirSync(join(home, '.codex'), { recursive: true });
  const config = [
    ...['model = "gpt-5.5"', 'model_provider = "mock"', 'check_for_update_on_startup = false'],
    ...['[analytics]', 'enabled = false', '[feedback]', 'enabled = false'],
    ...[
      '[model_providers.mock]',
      'name = "mock"',
      `base_url = "${url}/v1"`,
      'env_key = "MOCK_KEY"',
      'wire_api = "responses"',
    ],
  ];
  writeFileSync(join(home, '.codex', 'config.toml'), `${config.join('\n')}\n${extraCodexConfig}`);
  return {
    HOME: home,
    PATH: [CLI_FOLDER, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    MOCK_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}
