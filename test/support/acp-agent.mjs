// An ACP agent with the bad habits of real ones. Its argument names a further one.
import { writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';

const [habit] = process.argv.slice(2);
const say = (client, text, sessionId = 's1') =>
  client.notify('session/update', {
    sessionId,
    update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
  });

// It prints a banner, and heeds neither the end of its input nor TERM.
console.log('Welcome!');
writeFileSync('agent.pid', `${process.pid}\n`);
process.on('SIGTERM', () => {});
setTimeout(() => process.exit(), 60_000);

agent()
  .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }))
  .onRequest('session/new', () => {
    if (habit === 'logged-out') throw RequestError.authRequired();
    return { sessionId: 's1' };
  })
  .onRequest('session/load', async ({ client }) => {
    await say(client, 'History. ');
    setTimeout(() => say(client, 'Late history. '), 20);
    return {};
  })
  .onRequest('session/prompt', async ({ client, params }) => {
    if (habit === 'dies') process.exit(3);
    await client.request('fs/read_text_file', { sessionId: 's1', path: '/a' }).catch(() => {});
    await say(client, 'A sub-agent. ', 's2');
    await say(client, 'You said: ');
    await say(client, params.prompt[0].text);
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
