import { once } from 'node:events';
import { createServer } from 'node:http';
import { LLMock } from '../agents/clis/node_modules/@copilotkit/aimock/dist/index.js';

if (!process.env.SUBAGENT_SEALED) throw new Error('Real CLIs run only through scripts/sealed.mjs');

/** Nothing listens here. It is not one of the ports that `fetch` refuses by itself. */
export const CLOSED_URL = 'http://127.0.0.1:4011';

const usage = {
  input_tokens: 100,
  output_tokens: 10,
  prompt_tokens: 100,
  completion_tokens: 10,
  promptTokenCount: 100,
  candidatesTokenCount: 10,
};
export const say = (content) => ({ content, usage });
export const call = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }], usage });
export const httpError = (status, message, type, code) => ({ status, error: { message, type, code } });

/** A model that gives these replies in order, and the last one from then on; or what a function makes of each request. */
export async function scriptedModel(replies, pace) {
  const mock = new LLMock({ port: 0 });
  const requests = [];
  const respond = (request) => {
    const count = requests.push({ at: Date.now(), ...request });
    return Array.isArray(replies) ? replies[Math.min(count, replies.length) - 1] : replies(request);
  };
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
