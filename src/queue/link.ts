import { once } from 'node:events';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { messageOf, misuse, SubagentError } from '../model/error.js';
import { mask } from '../model/secrets.js';
import { oneLine } from '../model/text.js';
import { REDIS_URL } from '../model/variables.js';
import { monotonicNow } from '../os/clock.js';
import { bestEffort } from '../os/files.js';

/** Its number changes with the messages, so that two versions never meet. */
const PREFIX = 'subagent1';
const [CONNECT_MS, RETRY_MS, SILENCE_MS, CLOSE_MS] = [3500, 300, 20_000, 1000];

/** A connection to one queue's keys. A command waits through an outage, and may then be sent twice. */
export class Link {
  readonly redis: Redis;
  readonly prefix: string;
  /** Counts connections. After a new one, Redis may have lost anything. */
  epoch = 0;
  /** Why it is down, while it is. */
  trouble?: string;
  private upSince = Number.POSITIVE_INFINITY;
  private subscriber?: Redis;
  private readonly address: URL;

  constructor(
    readonly queue: string,
    url: string | undefined = process.env[REDIS_URL],
  ) {
    const address = bestEffort(() => new URL(url ?? ''));
    if (!address || !/^rediss?:$/.test(address.protocol) || !bestEffort(() => decodeURIComponent(address.href)))
      throw misuse(
        `${REDIS_URL} is ${url ? 'no redis:// or rediss:// URL' : 'not set'}`,
        `Set ${REDIS_URL}=rediss://:PASSWORD@HOST:6379${url ? ', with % / # ? in the password percent-encoded' : ''}`,
      );
    this.address = address;
    this.prefix = `${PREFIX}:${queue}`;
    const host = address.hostname.replace(/^\[|\]$/g, '');
    this.redis = new Redis(address.href, {
      // Neither ioredis nor Node sends the name, by which a shared server picks its certificate.
      ...(address.protocol === 'rediss:' && !isIP(host) && { tls: { servername: host } }),
      maxRetriesPerRequest: null,
      retryStrategy: () => RETRY_MS,
      connectTimeout: CONNECT_MS,
      // A cable that is pulled closes no socket.
      socketTimeout: SILENCE_MS,
      keepAlive: SILENCE_MS,
      disableClientInfo: true,
    });
    this.redis.setMaxListeners(0);
    this.redis.on('error', (error) => this.fail(error));
    this.redis.on('close', () => this.fail(this.trouble ?? 'the connection was closed'));
    this.redis.on('ready', () => {
      [this.trouble, this.upSince] = [undefined, monotonicNow()];
      this.epoch++;
    });
  }

  get upForMs(): number {
    return monotonicNow() - this.upSince;
  }

  get outage(): string | undefined {
    return this.trouble && `Redis at ${this.address.host} cannot be used: ${this.trouble}`;
  }

  key(...parts: (string | number)[]): string {
    return [this.prefix, ...parts].join(':');
  }

  /** Does something at once, or refuses within seconds. */
  async promptly<Result>(act: () => Promise<Result>): Promise<Result> {
    const done = new AbortController();
    const failed = Promise.race([once(this.redis, 'error', done), sleep(CONNECT_MS, ['it does not answer'], done)]);
    try {
      return await Promise.race([act(), failed.then(([error]) => Promise.reject(error))]);
    } catch (error) {
      this.fail(error);
      throw new SubagentError('connection_or_auth_failure', this.outage as string, adviceFor(this.trouble ?? ''));
    } finally {
      done.abort();
    }
  }

  /** A message only says that something has changed, and whoever misses one finds out by polling. */
  listen(channels: string[], onMessage: (message: string) => void): void {
    this.subscriber = this.redis.duplicate().on('error', () => {});
    this.subscriber.on('message', (_, message) => onMessage(message));
    this.subscriber.subscribe(...channels.map((channel) => this.key(channel))).then(
      () => onMessage(''),
      () => {},
    );
  }

  tell(channel: string, message: string): Promise<unknown> {
    return this.redis.publish(this.key(channel), message);
  }

  /** What has been sent is given a moment to arrive. */
  async close(): Promise<void> {
    if (!this.trouble)
      await Promise.race([this.redis.ping().catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
    for (const connection of [this.redis, this.subscriber]) connection?.disconnect();
  }

  private fail(error: unknown): void {
    const { password } = this.address;
    const secrets = password ? [password, bestEffort(() => decodeURIComponent(password)) ?? password] : [];
    const [first = error] = (error as Partial<AggregateError>).errors ?? [];
    this.trouble = oneLine(
      mask(
        messageOf(first),
        secrets.filter((secret) => secret.length > 3),
      ),
      300,
    );
    this.upSince = Number.POSITIVE_INFINITY;
  }
}

function adviceFor(trouble: string): string {
  if (/WRONGPASS|NOAUTH|NOPERM|password/i.test(trouble)) return `Correct the password in ${REDIS_URL}`;
  if (/certificate/.test(trouble))
    return `Check the host in ${REDIS_URL}, and name your own authority in NODE_EXTRA_CA_CERTS`;
  return `Check that Redis runs, and the host, the port and the TLS of ${REDIS_URL}`;
}

export async function withLink<Result>(queue: string, act: (link: Link) => Promise<Result>): Promise<Result> {
  const link = new Link(queue);
  return link.promptly(() => act(link)).finally(() => link.close());
}
