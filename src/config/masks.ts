// What was shown masked comes back masked. It gets its secret again only where that secret already went.
import { createHmac, randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { misuse } from '../model/error.js';
import { MASKED, withoutSecrets } from './secrets.js';

type Values = Record<string, unknown>;

const MASK = /\[masked(:\w*)?\]/;
const MAY_BE_MASKED = ['env', 'url', 'headers', 'telegram'];

/** It never leaves the process, so that no guess at a secret can be tried against its mask. */
const KEY = randomBytes(32);

function fingerprinted(secret: string): string {
  return `[masked:${createHmac('sha256', KEY).update(secret).digest('hex').slice(0, 12)}]`;
}

function destinationOf({ run, url, telegram }: Values): string {
  const { chat_id, api_url } = (telegram ?? {}) as Values;
  return JSON.stringify([run, url, String(chat_id), api_url]);
}

/** With fingerprints wherever the destination is hidden, or does not tell a hook from the others. */
export function shownHooks(hooks: Values[]): Values[] {
  const shown = hooks.map((hook) => withoutSecrets(hook));
  const destinations = shown.map(destinationOf);
  return destinations.map((destination, index) =>
    destination.includes(MASKED) || destinations.indexOf(destination) !== destinations.lastIndexOf(destination)
      ? withoutSecrets(hooks[index] as Values, fingerprinted)
      : (shown[index] as Values),
  );
}

function hasMask(values: Values): boolean {
  return MASK.test(JSON.stringify(MAY_BE_MASKED.map((key) => values[key])));
}

/** `forms` are the ways in which `saved` may have been shown. */
function unmasked(given: unknown, saved: unknown, forms: unknown[]): unknown {
  if (typeof given === 'string')
    return saved !== undefined && MASK.test(given) && [MASKED, ...forms].includes(given) ? saved : given;
  if (!given || typeof given !== 'object' || Array.isArray(given)) return given;
  const inner = (outer: unknown, key: string): unknown => (outer as Values | undefined)?.[key];
  return Object.fromEntries(
    Object.entries(given).map(([key, value]) => [
      key,
      unmasked(
        value,
        inner(saved, key),
        forms.map((form) => inner(form, key)),
      ),
    ]),
  );
}

function restored(given: Values, saved: Values): Values {
  return unmasked(given, saved, [withoutSecrets(saved), withoutSecrets(saved, fingerprinted)]) as Values;
}

function refuse(subject: string, reason: string): never {
  throw misuse(
    `${subject} has a ${MASKED} value, and ${reason}`,
    'Give it again, best by way of a variable; nothing was saved',
  );
}

export function entryWithSecrets(given: Values, saved: Values = {}): Values {
  const entry = restored(given, saved);
  return hasMask(entry) ? refuse('The entry', 'there is none to keep in its place') : entry;
}

export function hooksWithSecrets(given: Values[], saved: Values[]): Values[] {
  return given.map((hook, index) => {
    if (!hasMask(hook)) return hook;
    const [match, ...others] = saved.flatMap((old) => {
      const whole = restored(hook, old);
      return !hasMask(whole) && destinationOf(whole) === destinationOf(old) ? [whole] : [];
    });
    const subject = `Hook ${index + 1}`;
    if (!match) refuse(subject, 'there is none to keep in its place for that URL or chat');
    if (others.some((other) => !isDeepStrictEqual(other, match))) refuse(subject, 'it could be that of several hooks');
    return match;
  });
}
