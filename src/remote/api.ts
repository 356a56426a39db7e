// GitHub's REST API, through gh, which has the login.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Json, objectOf, textOf } from '../adapters/json.js';
import { SubagentError } from '../model/error.js';
import type { Hosted } from '../model/remote.js';
import { oneLine } from '../model/text.js';
import { capture } from '../os/capture.js';
import { bestEffort } from '../os/files.js';
import { environmentFor, findGh } from './gh.js';

const MAX_WAIT_MS = 60_000;
const MAX_TRIES = 3;
const REDIRECT = 307;
/** These would colour or add to what it prints. */
const PLAIN = { GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, GH_DEBUG: undefined, DEBUG: undefined };

export interface Answer {
  status: number;
  body: unknown;
  hasNext: boolean;
}

interface Call {
  /** With one, it is a POST. */
  body?: Json;
  method?: 'DELETE';
  /** Statuses that are answers, beside 2xx. */
  expected?: number[];
  onStart?(pid: number): void;
}

/** GitHub did not do what was asked, and may later. */
export class Unanswered extends SubagentError {}

export class RateLimited extends Unanswered {
  constructor(
    detail: string,
    readonly until: number,
  ) {
    super('limit_exceeded', detail, `Try again after ${new Date(until).toISOString()}`);
  }
}

/** `path` starts below the repository's. */
export function request(repo: Hosted, path: string, call: Call = {}): Promise<Answer> {
  return send(repo, `repos/${repo.name}${path}`, call, 1);
}

async function send(repo: Hosted, place: string, call: Call, tries: number): Promise<Answer> {
  const { body, method, expected = [], onStart } = call;
  const gh = findGh();
  if (!gh)
    throw new Unanswered(
      'unsupported',
      'GitHub is reached through gh, which is not on PATH',
      'Install the GitHub CLI, then: gh auth login',
    );
  const command = [
    gh,
    'api',
    '--include',
    `--hostname=${repo.host}`,
    ...(body ? ['--method=POST', '--input=-'] : method ? [`--method=${method}`] : []),
    place,
  ];
  const env = { ...environmentFor(repo.host), ...PLAIN, GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' };
  const { stdout, stderr } = await capture(command, { env, input: JSON.stringify(body), onStart });
  const [, code, head = '', content = ''] = /^HTTP\S+ (\d+)(.*?)\r?\n\r?\n(.*)/s.exec(stdout) ?? [];
  const header = (name: string): string | undefined => new RegExp(`^${name}: *(.*)`, 'im').exec(head)?.[1];
  const [status, parsed] = [Number(code), bestEffort(() => JSON.parse(content))];
  // A repository that was renamed. gh follows that only where it has no body to send again.
  const moved = status === REDIRECT && header('location')?.match(/repositories\/\d+\/\S+/)?.[0];
  if (moved && tries < MAX_TRIES) return send(repo, moved, call, tries + 1);
  const said = oneLine(textOf(objectOf(parsed).message) ?? stderr, 400);
  const waitMs = status === 403 || status === 429 ? limitWait(header, said) : undefined;
  if ((status < 300 && (parsed || method)) || (expected.includes(status) && waitMs === undefined))
    return { status, body: parsed, hasNext: /rel="next"/.test(header('link') ?? '') };
  if (waitMs === undefined) {
    const detail = `${repo.host} did not give ${place}: ${code ? `HTTP ${code}, ` : ''}${said}`;
    throw new Unanswered('invalid_usage', detail, adviceFor(repo, status));
  }
  if (waitMs >= MAX_WAIT_MS || tries >= MAX_TRIES)
    throw new RateLimited(`${repo.host} limits the rate of requests: ${said}`, Date.now() + waitMs);
  await sleep(waitMs);
  return send(repo, place, call, tries + 1);
}

/** In the order that GitHub's docs give. A limit that names no time lasts a minute or more. */
function limitWait(header: (name: string) => string | undefined, message: string): number | undefined {
  const after = Number(header('retry-after'));
  if (after >= 0) return after * 1000;
  if (header('x-ratelimit-remaining') === '0')
    return Math.max(0, Number(header('x-ratelimit-reset')) * 1000 - Date.now() || 0) + 1000;
  return /rate limit/i.test(message) ? MAX_WAIT_MS : undefined;
}

function adviceFor({ host }: Hosted, status: number): string {
  const login = `gh auth login --hostname ${host}`;
  // GitHub hides a private repository behind a 404.
  if (status === 404 || status === 410)
    return `Check the name and the number, and that your login may see them: ${login}`;
  return status >= 500 ? 'Try again later' : `Check the network and your login: ${login}`;
}
