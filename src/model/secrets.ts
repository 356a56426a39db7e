import { findBySignature, type Signature } from './signature.js';

const CREDENTIAL_NAME = /(API_?KEY|TOKEN|SECRET|PASSWORD|PASSWD|_PASS|CREDENTIALS?|_PAT|_AUTH|_HEADERS)(_?\d+)?$/i;
/** As often the key of a cache or a table. */
const ANY_KEY = /KEY(_?\d+)?$/i;
const WELL_KNOWN_KEY = /^(sk-|gh[opsu]_|github_pat_|AIza|xox[abp]-)\S+$/;
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^/:@]*:([^/@]+)@/i;
const PATH = /^(~|\.{1,2})?\/[\w.-]+\/[\w./-]*[./][\w-]+$/;

/** The credentials in an environment, longest first, since one may contain another. */
export function findSecrets(env: NodeJS.ProcessEnv): string[] {
  const values = Object.entries(env).map(([name, value = '']) => {
    const isCredential =
      CREDENTIAL_NAME.test(name) || WELL_KNOWN_KEY.test(value) || (ANY_KEY.test(name) && /\d|.{20}/.test(value));
    return isCredential ? value.trim() : (PASSWORD_IN_URL.exec(value)?.[1] ?? '');
  });
  return [...new Set(values.filter(isDistinctive))].sort((a, b) => b.length - a.length);
}

/** Masking a password such as `postgres`, or the path of a key file, would garble answers. */
function isDistinctive(value: string): boolean {
  return !PATH.test(value) && (value.length >= 12 || (value.length >= 8 && /\d/.test(value) && /\D/.test(value)));
}

/** Each credential as it is, and as it stands inside a JSON string. */
export function secretForms(env: NodeJS.ProcessEnv): string[] {
  return [...new Set(findSecrets(env).flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]))];
}

export function mask(text: string, secrets: string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, '[masked]'), text);
}

/** Masks the credentials that it is given, and those that it comes to recognise by their signatures. */
export class Masker {
  private unseen: Signature[];

  constructor(
    private readonly secrets: string[],
    signatures: Signature[],
  ) {
    this.unseen = signatures.filter(
      (signature) => !secrets.some((secret) => findBySignature(secret, signature) === secret),
    );
    secrets.sort((a, b) => b.length - a.length);
  }

  get hasSecrets(): boolean {
    return this.secrets.length + this.unseen.length > 0;
  }

  /** The credentials that it holds. */
  foundIn(text: string): string[] {
    this.mask(text);
    return this.secrets.filter((secret) => text.includes(secret));
  }

  mask(text: string): string {
    this.unseen = this.unseen.filter((signature) => {
      const secret = findBySignature(text, signature);
      if (secret) this.secrets.push(secret);
      if (secret) this.secrets.sort((a, b) => b.length - a.length);
      return !secret;
    });
    return mask(text, this.secrets);
  }
}
