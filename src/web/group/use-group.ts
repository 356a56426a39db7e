import { countsOf, type SeveralReply } from '../../api/response.js';
import { read } from '../api/request.js';
import { useStream } from '../api/stream.js';
import { useLoaded } from '../api/use-resource.js';
import { type Listing, readListing } from '../api/use-rows.js';
import { STATUSES } from '../parts/status.js';

export const SMALL_GROUP = 300;

type Overview = Partial<SeveralReply> & Pick<SeveralReply, 'counts'>;

async function readCounts(group: string, signal: AbortSignal): Promise<Overview> {
  const pairs = STATUSES.map(async (status) => [status, (await readListing({ group, status }, 1, signal)).total]);
  return { counts: Object.fromEntries(await Promise.all(pairs)) };
}

/** A group's own reply reads each of its tasks from disk, so a large one is only counted. */
export function useOverview(id: string, { rows, total }: Listing): Overview {
  const [isWhole, isSmall] = [rows.length >= total, total <= SMALL_GROUP];
  const { data, reload } = useLoaded<Overview>(
    `${id} ${isSmall}`,
    (signal) => (isSmall ? read(`tasks/${id}`, signal) : readCounts(id, signal)),
    1000,
  );
  useStream('task', ({ group }) => group === id && reload());
  return { ...data, counts: isWhole ? countsOf(rows.map(({ status }) => status)) : (data?.counts ?? {}) };
}
