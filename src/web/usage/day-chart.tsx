import type { JSX } from 'preact';
import type { Totals } from '../../api/replies.js';
import { dotted } from '../format.js';
import { amountOf, type Measure, stackOf } from './measures.js';

export type Day = Totals & { day: string };

const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const dateOf = (day?: Day): string => (day ? DATE.format(new Date(day.day)) : '');

/** A round figure above the tallest bar, whose half is round too. */
function ceilingOf(most: number): number {
  const unit = most === 1 ? 1 : 10 ** (Math.ceil(Math.log10(most)) - 1);
  return most > 0 ? ([2, 4, 6, 8].find((step) => step * unit >= most) ?? 10) * unit : 2;
}

export function DayChart({ measure, days }: { measure: Measure; days: Day[] }): JSX.Element {
  const { name, format, series } = measure;
  const top = ceilingOf(Math.max(...days.map((day) => amountOf(measure, day))));
  return (
    <figure class="chart">
      <figcaption class="cluster">
        <h3>{name}</h3>
        {series.length > 1 &&
          series.map((one) => (
            <small key={one.name} class={`legend tone-${one.tone}`}>
              {one.name}
            </small>
          ))}
      </figcaption>
      <div class="axis upright" aria-hidden="true">
        {[top, top / 2, 0].map((amount) => (
          <span key={amount}>{format(amount)}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${days.length} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${name} by day; the table below has the figures`}
      >
        <path class="grid" d={[0, 50, 100].map((y) => `M0 ${y}H${days.length}`).join('')} />
        {days.map((day, x) => (
          <g key={day.day}>
            <title>{dotted(dateOf(day), ...series.map((one) => `${one.name} ${format(one.of(day))}`))}</title>
            <rect class="lane" x={x} width="1" height="100" />
            {stackOf(measure, day, top).map(({ tone, from, size }) => (
              <rect key={tone} class={`tone-${tone}`} x={x + 0.16} width="0.68" y={100 - from - size} height={size} />
            ))}
          </g>
        ))}
      </svg>
      <div class="axis level" aria-hidden="true">
        <span>{dateOf(days[0])}</span>
        <span>{dateOf(days.at(-1))}</span>
      </div>
    </figure>
  );
}
