// Long values, in pieces, so that a heartbeat on the same connection is never far behind.
import { messageOf } from '../model/error.js';
import type { Failure } from '../model/failure.js';
import { newKey } from '../model/id.js';
import type { Link } from './link.js';

const PIECE_BYTES = 1024 * 1024;

/** A piece that is sent twice, or after Redis has lost the earlier ones, is not added. */
const APPEND_AT = `local length = redis.call('STRLEN', KEYS[1])
if length ~= tonumber(ARGV[1]) then return length end
length = redis.call('APPEND', KEYS[1], ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
return length`;

export function isRedisFull(error: unknown): boolean {
  return /\bOOM /.test(messageOf(error));
}

export function redisFull(what: string): Failure {
  return { cause: 'setup', detail: `Redis is too full for ${what}`, action: 'Raise its maxmemory; then: {resume}' };
}

/** Makes the value `size` bytes long. `known` is how long it is thought to be. */
export async function extend(
  link: Link,
  key: string,
  known: number,
  size: number,
  read: (offset: number, length: number) => Buffer,
  keepMs: number,
): Promise<void> {
  for (let [length, isChecked] = [known, false]; length < size || !isChecked; isChecked = true) {
    const piece = read(length, Math.max(0, Math.min(PIECE_BYTES, size - length)));
    length = Number(await link.redis.eval(APPEND_AT, 1, key, length, piece, keepMs));
  }
}

/** Readers see all of it or none. */
export async function upload(link: Link, name: string, bytes: Buffer, keepMs: number): Promise<void> {
  const draft = link.key('draft', newKey());
  try {
    await extend(link, draft, 0, bytes.length, (offset, length) => bytes.subarray(offset, offset + length), keepMs);
    await link.redis.renamenx(draft, link.key(name));
  } finally {
    void link.redis.del(draft).catch(() => {});
  }
}

export function pieceOf(link: Link, key: string, offset: number, end: number): Promise<Buffer> {
  return link.redis.getrangeBuffer(key, offset, Math.min(offset + PIECE_BYTES, end) - 1);
}

/** `undefined` if it is not there, or is lost on the way. */
export async function download(link: Link, name: string): Promise<Buffer | undefined> {
  const size = await link.redis.strlen(link.key(name));
  const bytes = Buffer.allocUnsafe(size);
  for (let offset = 0; offset < size;) {
    const piece = await pieceOf(link, link.key(name), offset, size);
    if (piece.length === 0) return undefined;
    offset += piece.copy(bytes, offset);
  }
  return size > 0 ? bytes : undefined;
}
