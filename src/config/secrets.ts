// A key that is written out in a config is not shown. Which variable one is taken from matters to the reader, and stays.
import { findSecrets } from '../model/secrets.js';

export const MASKED = '[masked]';

const VARIABLE = /\$\{\w+\}/g;

type Values = Record<string, unknown>;

export function secretsOf(env: Values = {}): string[] {
  const texts = Object.entries(env).map(([name, value]) => [name, String(value)]);
  return findSecrets(Object.fromEntries(texts)).filter((value) => !value.includes('${'));
}

/** All after the host may be the secret, as with Slack. A login before it is left out. */
function maskedUrl(url: string, mask: string): string {
  const [, scheme = '', login, host = '', rest = ''] = /^(\w+:\/\/)?([^/]*@)?(\$\{\w+\}|[^/?#]*)(.*)$/s.exec(url) ?? [];
  const hidden = `${login ?? ''}${rest}`;
  if (!/\w/.test(hidden.replace(VARIABLE, '').replace(/^:\d+/, ''))) return url;
  return `${scheme}${host}/${mask}${hidden.match(VARIABLE)?.join('') ?? ''}`;
}

/** For a profile, a board entry or a hook. */
export function withoutSecrets<Shown extends object>(
  whole: Shown,
  maskOf: (secret: string) => string = () => MASKED,
): Shown {
  const { env, headers, telegram } = whole as Record<string, Values | undefined>;
  const { url } = whole as Values;
  const address = (text: unknown): string => maskedUrl(String(text), maskOf(String(text)));
  const hide = (values: Values | undefined, isSecret: (name: string, text: string) => boolean): Values | undefined =>
    values &&
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [
        name,
        isSecret(name, String(value)) ? maskOf(String(value)) : value,
      ]),
    );
  return {
    ...whole,
    ...(url ? { url: address(url) } : {}),
    env: hide(env, (_, text) => secretsOf(env).some((secret) => text.includes(secret))),
    headers: hide(headers, (_, text) => !text.includes('${')),
    telegram: hide(
      telegram?.api_url ? { ...telegram, api_url: address(telegram.api_url) } : telegram,
      (name, text) => name === 'token' && !text.includes('${'),
    ),
  };
}
