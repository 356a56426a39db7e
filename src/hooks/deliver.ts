// One event to one hook.
import { setTimeout as sleep } from 'node:timers/promises';
import { objectOf, parseObject } from '../adapters/json.js';
import type { Hook } from '../config/hook-shape.js';
import { formatDuration } from '../model/duration.js';
import { messageOf } from '../model/error.js';
import { findSecrets, mask } from '../model/secrets.js';
import { oneLine } from '../model/text.js';
import { expand } from '../model/variables.js';
import { capture } from '../os/capture.js';
import { NOT_RUNNABLE } from '../os/shell.js';
import type { TaskEvent } from './event.js';
import { telegramMessage } from './telegram.js';

const DEFAULT_TIMEOUT_MS = 30_000;
const TOO_MANY_REQUESTS = 429;
const USUAL_PAUSE_MS = 3000;

/** `refused` is an answer of no. `broken` is no answer. */
export type Delivery = { kind: 'accepted' } | { kind: 'refused' | 'broken'; detail: string };

/** `base` is the folder in which a command runs. It never throws. */
export async function deliver(hook: Hook, base: string, event: TaskEvent, cancel?: AbortSignal): Promise<Delivery> {
  const timeoutMs = hook.timeout || DEFAULT_TIMEOUT_MS;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), Math.min(timeoutMs, 2 ** 31 - 1));
  const signal = AbortSignal.any([late.signal, ...(cancel ? [cancel] : [])]);
  const delivery = await (hook.run
    ? runCommand(hook.run, base, event, signal)
    : post(hook, event, signal, Date.now() + timeoutMs)
  ).catch((error): Delivery => ({ kind: 'broken', detail: messageOf(error?.cause ?? error) }));
  clearTimeout(timer);
  if (delivery.kind === 'accepted') return delivery;
  if (signal.aborted)
    return { kind: 'broken', detail: `${nameOf(hook)} did not answer in ${formatDuration(timeoutMs)}` };
  const own = [hook.url, hook.telegram?.token, ...Object.values(hook.headers ?? {})];
  const secrets = own.flatMap((text) => (text && expand(text, process.env, () => '')) || []);
  const detail = mask(delivery.detail, [...secrets, ...findSecrets(process.env)]);
  return { ...delivery, detail: `${nameOf(hook)}: ${oneLine(detail, 600)}` };
}

/** A URL's path is often its secret. */
function nameOf({ run, url }: Hook): string {
  return run ? `\`${oneLine(run, 80)}\`` : url ? url.replace(/^(\w+:\/\/[^/?]*).*/, '$1') : 'Telegram';
}

async function runCommand(line: string, cwd: string, event: TaskEvent, signal: AbortSignal): Promise<Delivery> {
  const env = { ...process.env, SUBAGENT_EVENT: event.event, SUBAGENT_TASK_ID: event.key };
  const setting = {
    cwd,
    env,
    input: `${JSON.stringify(event)}\n`,
    signal,
    timeoutMs: 0,
    maxBytes: 10_000,
    shell: true,
  };
  const { ok, code, stdout, stderr } = await capture([line], setting);
  if (ok) return { kind: 'accepted' };
  const kind = code === undefined || NOT_RUNNABLE.includes(code) ? 'broken' : 'refused';
  return { kind, detail: `exit ${code ?? 'by a signal'}. ${stderr} ${stdout}` };
}

async function post(hook: Hook, event: TaskEvent, signal: AbortSignal, deadline: number): Promise<Delivery> {
  const filled = (text: string): string =>
    expand(text, process.env, (name) => {
      throw new Error(`the variable ${name} is not set`);
    });
  const { telegram } = hook;
  const url = telegram
    ? `${filled(telegram.api_url ?? 'https://api.telegram.org').replace(/\/$/, '')}/bot${filled(telegram.token)}/sendMessage`
    : filled(hook.url as string);
  const headers = new Headers({ 'content-type': 'application/json' });
  for (const [name, value] of Object.entries(hook.headers ?? {})) headers.set(name, filled(value));
  const body = JSON.stringify(telegram ? telegramMessage(filled(telegram.chat_id), event) : event);
  for (;;) {
    // A redirect would take the answer, and perhaps the headers, to a server that nobody named.
    const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    const { status, ok } = response;
    if (ok) {
      await response.body?.cancel();
      return { kind: 'accepted' };
    }
    const said = await startOf(response);
    const detail = `HTTP ${status}. ${said}`;
    if (status !== TOO_MANY_REQUESTS) return { kind: status >= 400 && status < 500 ? 'refused' : 'broken', detail };
    const pauseMs = pauseAskedFor(response.headers, said);
    if (Date.now() + pauseMs >= deadline)
      return { kind: 'broken', detail: `its rate limit outlasts the hook's \`timeout\`. ${detail}` };
    await sleep(pauseMs, undefined, { signal });
  }
}

/** A body may have no end. */
async function startOf({ body }: Response): Promise<string> {
  for await (const chunk of body ?? []) return new TextDecoder().decode(chunk);
  return '';
}

/** The header has seconds or a date. Telegram's Bot API gives the seconds in the body. */
function pauseAskedFor(headers: Headers, body: string): number {
  const asked = headers.get('retry-after') ?? String(objectOf(parseObject(body).parameters).retry_after);
  const pauseMs = /^[\d.]+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now();
  return pauseMs > 0 ? pauseMs : USUAL_PAUSE_MS;
}
