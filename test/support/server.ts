import { expect, onTestFinished } from 'vitest';
import { eventually } from './world.js';

/** A `serve` in the world's project. `api('POST /api/tasks', body)` gives the status and the JSON. */
export async function serving(world, args = ['--port', '0'], options = {}) {
  const { child, output, done } = world.start(['serve', ...args], options);
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return done;
  };
  onTestFinished(() => stop('SIGKILL'));
  await eventually(() => expect(output.stdout, output.stderr).toMatch(/\n$/));
  const address = JSON.parse(output.stdout);
  expect(address).toHaveProperty('url');
  const request = (line, body) => {
    const [path, method = 'GET'] = line.split(' ').reverse();
    const headers = { authorization: `Bearer ${address.token}` };
    return fetch(address.url + path, { method, headers, body: typeof body === 'object' ? JSON.stringify(body) : body });
  };
  const api = async (line, body) => {
    const response = await request(line, body);
    return { status: response.status, json: await response.json() };
  };
  const json = async (line, body) => {
    const answer = await api(line, body);
    expect(answer.status, JSON.stringify(answer.json)).toBe(200);
    return answer.json;
  };
  /** The list grows with the stream's events. */
  const listen = async () => {
    const [events, { body }] = [[], await request('/api/stream')];
    let rest = '';
    const write = (text) => {
      const frames = (rest + text).split('\n\n');
      rest = frames.pop();
      for (const [, event, data] of frames.map((frame) => /^event: (.*)\ndata: (.*)/.exec(frame) ?? []))
        if (event) events.push({ event, ...JSON.parse(data) });
    };
    body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write }))
      .catch(() => {});
    return events;
  };
  return { ...address, child, output, stop, request, api, json, listen };
}
