const CREDENTIAL_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|_PASS|CREDENTIALS?|_PAT)$/i;
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^/:@]*:([^/@]+)@/i;

/** The credentials in an environment, longest first, since one may contain another. */
export function findSecrets(env: NodeJS.ProcessEnv): string[] {
  const values = Object.entries(env).map(([name, value = '']) =>
    CREDENTIAL_NAME.test(name) ? value.trim() : (PASSWORD_IN_URL.exec(value)?.[1] ?? ''),
  );
  return [...new Set(values.filter(isDistinctive))].sort((a, b) => b.length - a.length);
}

/** Masking a password such as `postgres`, or the path of a key file, would garble answers. */
function isDistinctive(value: string): boolean {
  if (/^(~|\.{1,2})?\/[\w.-]+\/[\w./-]*[./][\w-]+$/.test(value)) return false;
  return value.length >= 12 || (value.length >= 8 && /\d/.test(value) && /\D/.test(value));
}

export function mask(text: string, secrets: string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, '[masked]'), text);
}

export function asJsonText(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
