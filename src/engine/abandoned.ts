// A caller that is killed while it submits leaves a group that nobody was told of, and perhaps only a part of it.
import type { Task } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { keyOfName } from '../store/names.js';
import { checkOwner } from '../store/owners.js';

/** By group. Its record may be large, and each of its tasks asks. */
const names = new Map<string, string | undefined>();

export function wasNeverHandedOver(group: string): boolean {
  const { owner, liveness } = checkOwner({ group, epoch: 1 });
  return owner?.role === 'caller' && owner.identity !== undefined && liveness === 'dead';
}

/** A name is given once all is stored, so a group that has its name is whole, and its caller can find it. */
export function isAbandoned({ group, project, revision }: Task): boolean {
  // A submission goes no further than to admit a task.
  if (revision > 1 || !wasNeverHandedOver(group)) return false;
  const name = names.getOrInsertComputed(group, () => bestEffort(() => readGroup(group))?.name);
  return name === undefined || keyOfName(project, name) !== group;
}
