import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { connect, connection } from '../api/stream.js';
import { useCell } from '../state/cell.js';
import { token } from '../state/token.js';
import { Frame } from './frame.js';
import { TokenForm } from './token-form.js';

export function App(): JSX.Element | null {
  const [given, state] = [useCell(token), useCell(connection)];
  useLayoutEffect(() => (given ? connect() : undefined), [given]);
  if (!given) return <TokenForm />;
  // What is read before the stream is open could miss a change, and would have to be read again.
  return state === 'opening' ? null : <Frame />;
}
