import { readFileSync } from 'node:fs';
import { runBridge } from '../acp/bridge.js';
import type { AcpSpec } from '../adapters/acp/spec.js';
import { print } from './output.js';

const STDIN = 0;

/** The engine starts this as it would an agent's own CLI. */
export async function runAcpBridge([spec = '']: string[]): Promise<number> {
  return runBridge(JSON.parse(spec) as AcpSpec, readFileSync(STDIN, 'utf8'), (line) =>
    print(`${JSON.stringify(line)}\n`),
  );
}
