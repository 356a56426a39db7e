const KEY_ALPHABET = 'abcdefghijkmnpqrstuvwxyz23456789';

export const ID_PATTERN = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;
export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const KEY_LENGTH = 8;

/** A key is the generated id of a task or group, and the name of its folder. */
export function newKey(): string {
  return Array.from({ length: KEY_LENGTH }, () => KEY_ALPHABET[Math.floor(Math.random() * 32)]).join('');
}

export function isKey(text: string): boolean {
  return /^[a-z2-9]{8}$/.test(text);
}
