// A key that is written out in a config is not shown. Which variable one is taken from matters to the reader, and stays.
import { findSecrets } from '../model/secrets.js';

export const MASKED = '[masked]';

type Values = Record<string, unknown>;

export function secretsOf(env: Values = {}): string[] {
  const texts = Object.entries(env).map(([name, value]) => [name, String(value)]);
  return findSecrets(Object.fromEntries(texts)).filter((value) => !value.includes('${'));
}

/** For a profile, a board entry or a hook. */
export function withoutSecrets<Shown extends object>(whole: Shown): Shown {
  const { env, headers, telegram } = whole as Record<string, Values | undefined>;
  const hide = (values: Values | undefined, isSecret: (name: string, text: string) => boolean): Values | undefined =>
    values &&
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, isSecret(name, String(value)) ? MASKED : value]),
    );
  return {
    ...whole,
    env: hide(env, (_, text) => secretsOf(env).some((secret) => text.includes(secret))),
    headers: hide(headers, (_, text) => !text.includes('${')),
    telegram: hide(telegram, (name, text) => name === 'token' && !text.includes('${')),
  };
}
