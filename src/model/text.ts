import { isUtf8 } from 'node:buffer';

/** The first `length` characters, without half a surrogate pair at the end. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}

/** For a label in a reply. */
export function briefly(text: string): string {
  return text.length <= 300 ? text : `${cut(text, 299)}…`;
}

/** Line breaks and control characters become spaces, so it is safe on a terminal too. */
export function oneLine(text: string, length: number): string {
  const line = text
    .slice(0, length * 8)
    .replace(/[^!-~\u00a1-\u2027\u202a-\uffff]+/g, ' ')
    .trim();
  return line.length <= length ? line : `${cut(line, length - 1)}…`;
}

/** For commands that we suggest: an agent's words in them must stay one argument. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A short stable name for a text (64-bit FNV-1a). Not for secrets; `node:crypto` would slow every start. */
export function fingerprint(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36).padStart(13, '0');
}

/** UTF-16 with no BOM is valid UTF-8, but for its zero bytes. */
export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
