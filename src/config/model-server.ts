// How to tell that a CLI is pointed at another server than its vendor's.
import { isModelKey } from '../adapters/environment.js';

export const SERVER_ENDING = /_(BASE_URL|API_BASE|ENDPOINT)$/;
/** As a word of its own, and so not in `database_url`. */
const SERVER_SETTING = /((?<![a-zA-Z])(base|BASE)|Base).?(url|Url|URL)/;

/** Such as ANTHROPIC_BASE_URL. */
export function isServerVariable(name: string): boolean {
  return SERVER_ENDING.test(name) && isModelKey(name.replace(SERVER_ENDING, '_KEY'));
}

/** For an argument, or config that a variable holds. */
export function namesServer(text: string): boolean {
  return SERVER_SETTING.test(text.replace(/\$\{\w+\}/g, ''));
}
