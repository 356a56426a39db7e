import type { JSX } from 'preact';
import type { UsageReply } from '../../api/replies.js';
import { read } from '../api/request.js';
import { useLoaded, useTaskChanges } from '../api/use-resource.js';
import { compact, dollars, whole } from '../format.js';
import type { Choice } from '../parts/fields.js';
import { QuerySelect } from '../parts/filters.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Page, Panel } from '../parts/page.js';
import { Tile } from '../parts/tile.js';
import { costOf } from '../parts/values.js';
import type { Route } from '../state/route.js';
import { Breakdown, type UsageRow } from './breakdown.js';
import { type Day, DayChart } from './day-chart.js';
import { amountOf, COST, MEASURES, TOKENS } from './measures.js';

const [DAY_MS, USUAL_DAYS] = [86_400_000, 14];
const SPANS = [7, USUAL_DAYS, 30, 90];
const CHOICES = SPANS.map((days): Choice => [days === USUAL_DAYS ? '' : String(days), `Last ${days} days`]);

interface Report {
  totals: UsageReply;
  days: Day[];
  agent: UsageRow[];
  model: UsageRow[];
}

/** From a midnight in UTC, as the server's days are, so that the first bar is a whole day. */
async function readReport(span: number, signal: AbortSignal): Promise<Report> {
  const start = (Math.floor(Date.now() / DAY_MS) - span + 1) * DAY_MS;
  const by = (key: string): Promise<UsageReply> =>
    read(`usage?all_projects&by=${key}&since=${Date.now() - start}ms`, signal);
  const [totals, agents, models] = await Promise.all([by('day'), by('agent'), by('model')]);
  const days = Array.from({ length: span }, (_, index): Day => {
    const day = new Date(start + index * DAY_MS).toISOString().slice(0, 10);
    return { tasks: 0, counts: {}, ...totals.rows?.find((row) => row.day === day), day };
  });
  const dearestFirst = ({ rows = [] }: UsageReply): UsageRow[] =>
    rows.toSorted((a, b) => amountOf(COST, b) - amountOf(COST, a));
  return { totals, days, agent: dearestFirst(agents), model: dearestFirst(models) };
}

export function UsagePage({ query }: Route): JSX.Element {
  const span = SPANS.find((days) => String(days) === query.days) ?? USUAL_DAYS;
  const report = useLoaded(String(span), (signal) => readReport(span, signal), 2000);
  useTaskChanges(report.reload);
  return (
    <Page
      title="Usage"
      lead="All projects, from the tasks that have not been cleaned away."
      tools={<QuerySelect name="days" label="Period" choices={CHOICES} />}
    >
      <Loaded from={report}>
        {(data) =>
          data.totals.tasks > 0 ? (
            <Charts {...data} />
          ) : (
            <Empty title="No runs in this period">Runs, tokens and cost are charted here.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Charts({ totals, days, agent, model }: Report): JSX.Element {
  const { tasks, counts, usage } = totals;
  return (
    <>
      <section class="tiles four" aria-label="Totals">
        <Tile name="Runs" value={whole(tasks)}>{`${whole(counts.failed ?? 0)} failed`}</Tile>
        <Tile
          name="Completed"
          value={`${Math.floor((100 * (counts.completed ?? 0)) / tasks)}%`}
        >{`${whole(counts.completed ?? 0)} of them`}</Tile>
        <Tile
          name="Tokens"
          value={compact(amountOf(TOKENS, totals))}
        >{`${compact(usage?.cached_input_tokens ?? 0)} cached`}</Tile>
        <Tile name="Cost" value={costOf(usage) ?? dollars(0)}>
          {usage?.cost_estimated ? 'partly estimated' : 'where a CLI tells it'}
        </Tile>
      </section>
      <Panel title="By day" tools={<small>Days are in UTC</small>}>
        <div class="charts">
          {MEASURES.map((measure) => (
            <DayChart key={measure.name} measure={measure} days={days} />
          ))}
        </div>
        <details>
          <summary>Show as a table</summary>
          <Breakdown by="day" rows={days.filter((day) => day.tasks > 0).reverse()} />
        </details>
      </Panel>
      <Panel title="By agent">
        <Breakdown by="agent" rows={agent} />
      </Panel>
      <Panel title="By model">
        <Breakdown by="model" rows={model} />
      </Panel>
    </>
  );
}
