import { Cell } from './cell.js';
import { remembered } from './remembered.js';

export const token = remembered('sessionStorage', 'token');
export const wasRefused = new Cell(false);

/** Takes the token, or the whole address that `serve` printed. */
export function offerToken(text: string): void {
  const offered = text.trim().replace(/^.*#token=/, '');
  // Anything else could not even be sent in a header.
  const isSendable = /^[!-~]+$/.test(offered);
  wasRefused.set(!isSendable);
  token.set(isSendable ? offered : '');
}

/** A late refusal of an earlier token says nothing of the present one. */
export function dropToken(refused: string): void {
  if (refused !== token.value) return;
  wasRefused.set(true);
  token.set('');
}
