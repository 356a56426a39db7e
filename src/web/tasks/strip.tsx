import type { JSX } from 'preact';
import type { UsageReply } from '../../api/replies.js';
import type { Status } from '../../api/response.js';
import type { Health } from '../../server/shapes.js';
import { useHealth } from '../api/health.js';
import { read } from '../api/request.js';
import { useLoaded, useTaskChanges } from '../api/use-resource.js';
import { useRows } from '../api/use-rows.js';
import { counted, dollars, whole } from '../format.js';
import { Tile } from '../parts/tile.js';
import { costOf } from '../parts/values.js';

function readToday(signal: AbortSignal): Promise<UsageReply> {
  return read(`usage?all_projects&since=${Date.now() - new Date().setHours(0, 0, 0, 0)}ms`, signal);
}

export function Strip(): JSX.Element {
  const health = useHealth();
  // Usage takes every task, so it waits until the server has read them.
  const { data: today, reload } = useLoaded(health && !health.loading ? 'today' : undefined, readToday, 1000);
  useTaskChanges(reload);
  const held = useRows({ status: 'held' }, 100).data;
  const limited = held?.rows.filter(({ held_for }) => held_for === 'limit_reset').length ?? 0;
  const needed = held && held.total - limited;
  const { running = 0, queued = 0, failed = 0 } = health?.counts ?? {};
  const tileOf = (status: Status, count: number | undefined): { value?: string; tone?: Status; link: string } => ({
    value: count === undefined ? undefined : whole(count),
    tone: count ? status : undefined,
    link: `#/tasks?status=${status}`,
  });
  return (
    <section class="tiles" aria-label="At a glance">
      <Tile name="Running" {...tileOf('running', health && running)}>
        {health && (queued > 0 ? `${whole(queued)} queued` : `of ${counted(health.max_parallel, 'slot')}`)}
      </Tile>
      <Tile name="Needs you" {...tileOf('held', needed)}>
        {limited > 0 ? `${whole(limited)} more at a limit` : needed ? 'held for you' : held && 'all clear'}
      </Tile>
      <Tile name="Failed" {...tileOf('failed', health && failed)}>
        {today && `${whole(today.counts.failed ?? 0)} today`}
      </Tile>
      <Tile name="Cost today" value={today && (costOf(today.usage) ?? dollars(0))} link="#/usage">
        {today && counted(today.tasks, 'task')}
      </Tile>
      <Machine machine={health?.machine} />
    </section>
  );
}

function Machine({ machine }: Partial<Pick<Health, 'machine'>>): JSX.Element {
  const { cpus = 1, load: [load = 0] = [], memory_bytes = 1, free_bytes = 1 } = machine ?? {};
  const used = 1 - free_bytes / memory_bytes;
  return (
    <>
      <Tile name="Load" value={machine && load.toFixed(1)}>
        {machine && <Gauge share={load / cpus} of={counted(cpus, 'core')} />}
      </Tile>
      <Tile name="Memory" value={machine && `${Math.round(100 * used)}%`}>
        {machine && <Gauge share={used} of={`${Math.round(memory_bytes / 2 ** 30)} GB`} />}
      </Tile>
    </>
  );
}

function Gauge({ share, of }: { share: number; of: string }): JSX.Element {
  return (
    <span class="gauge">
      {of}
      <svg aria-hidden="true" class={share > 0.9 ? 'tone-held' : 'tone-queued'}>
        <rect width={`${Math.min(100, 100 * share)}%`} height="100%" />
      </svg>
    </span>
  );
}
