import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { AcpCall, AcpSpec } from '../adapters/acp/spec.js';
import { type Disk, isAllowedCommand, writableTarget } from '../adapters/call-rules.js';
import { listOf, objectOf, textOf } from '../adapters/json.js';

const disk: Disk = {
  path,
  realpath: realpathSync.native,
  hasEntry: (file) => lstatSync(file, { throwIfNoEntry: false }) !== undefined,
};

export function isAllowed({ kind, command, paths }: AcpCall, spec: AcpSpec): boolean {
  if (spec.access === 'full' || kind === 'read' || kind === 'search') return true;
  if (spec.access !== 'edit') return false;
  const isInside = paths.every((file) => writableTarget(file, spec.cwd, spec.writable, disk) !== undefined);
  if (kind === 'execute') return isInside && isAllowedCommand(command ?? '', spec.allow_command ?? []);
  // A call that does not say where it writes could write anywhere.
  if (kind === 'move') return isInside && paths.length > 1;
  return (kind === 'edit' || kind === 'delete') && isInside && paths.length > 0;
}

export interface Decision {
  isGranted: boolean;
  response: RequestPermissionResponse;
}

/** Never an "always" option: the agent would save it in the user's settings, or stop asking. */
export function decide(call: AcpCall, options: unknown, spec: AcpSpec): Decision {
  const offered = listOf(options).map(objectOf);
  const idOf = (kind: string): string | undefined => textOf(offered.find((option) => option.kind === kind)?.optionId);
  const allow = isAllowed(call, spec) ? idOf('allow_once') : undefined;
  const optionId = allow ?? idOf('reject_once');
  return {
    isGranted: allow !== undefined,
    response: { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } },
  };
}
