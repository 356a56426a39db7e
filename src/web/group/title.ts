import type { Row } from '../../server/shapes.js';

export function groupTitleOf(id: string, [row]: Row[]): string {
  return `${row?.member ? 'Team' : 'Group'} ${row?.group_name ?? id}`;
}
