// A later reader of a log may not have the credentials that the agent had. A signature lets it recognise one in a
// text, and so mask it, without the credential being stored.
import { fingerprint } from './text.js';

export interface Signature {
  length: number;
  /** Random, and both the salt and the base of the rolling hash. */
  salt: number;
  rolling: number;
  check: string;
}

export function signatureOf(secret: string): Signature {
  const salt = Math.floor(Math.random() * 2 ** 30) * 2 + 1;
  let rolling = 0;
  for (let index = 0; index < secret.length; index++)
    rolling = (Math.imul(rolling, salt) + secret.charCodeAt(index)) | 0;
  return { length: secret.length, salt, rolling, check: checkOf(secret, salt) };
}

/** The secret, if the text holds it. */
export function findBySignature(text: string, { length, salt, rolling, check }: Signature): string | undefined {
  if (text.length < length) return undefined;
  let weightOfOldest = 1;
  for (let index = 0; index < length; index++) weightOfOldest = Math.imul(weightOfOldest, salt);
  for (let end = 0, hash = 0; end < text.length; end++) {
    const leaving = end < length ? 0 : Math.imul(text.charCodeAt(end - length), weightOfOldest);
    hash = (Math.imul(hash, salt) + text.charCodeAt(end) - leaving) | 0;
    if (hash !== rolling) continue;
    const candidate = text.slice(end + 1 - length, end + 1);
    if (checkOf(candidate, salt) === check) return candidate;
  }
  return undefined;
}

function checkOf(text: string, salt: number): string {
  return fingerprint(`${salt}${text}`).slice(-4);
}
