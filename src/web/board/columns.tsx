import type { JSX } from 'preact';
import type { Status } from '../../api/response.js';
import type { Card, Columns } from '../../board/columns.js';
import type { Row } from '../../server/shapes.js';
import { whole } from '../format.js';
import { Icon } from '../parts/icon.js';
import { Scroller } from '../parts/page.js';
import { StatusBadge } from '../parts/status.js';
import { WebLink, When } from '../parts/values.js';
import { taskLink } from '../state/route.js';
import { canApprove } from '../task/commands.js';
import { Approval } from './approval.js';

const HEADS: [column: keyof Columns, name: string, tone: Status][] = [
  ['todo', 'To do', 'queued'],
  ['in-progress', 'In progress', 'running'],
  ['done', 'Done', 'completed'],
  ['blocked', 'Blocked', 'failed'],
];

export function BoardColumns({ columns, held }: { columns: Columns; held: Row[] }): JSX.Element {
  return (
    <div class="columns">
      {HEADS.map(([column, name, tone]) => {
        const { count, cards } = columns[column];
        return (
          <div key={column} class={`column ${count > 0 ? `tone-${tone}` : 'idle'}`}>
            <h3>
              <Icon name={tone} />
              {name} <small>{whole(count)}</small>
            </h3>
            {count > 0 && (
              <Scroller aria-label={name}>
                <ul>
                  {cards.map((card, index) => (
                    <BoardCard key={index} card={card} held={held} />
                  ))}
                </ul>
                {count > cards.length && <small>And {whole(count - cards.length)} more</small>}
              </Scroller>
            )}
          </div>
        );
      })}
    </div>
  );
}

function BoardCard({ card, held }: { card: Card; held: Row[] }): JSX.Element {
  const { title, key, url, detail, at, retry_at } = card;
  const asking = held.filter((row) => key && canApprove(row) && (row.key === key || row.group === key));
  return (
    <li class="card">
      {key ? <a href={taskLink(key)}>{title}</a> : <span>{title}</span>}
      {asking.length > 0 && <StatusBadge status="held" label="Waits for approval" />}
      {asking.map((row) => (
        <Approval key={row.key} row={row} title={title} />
      ))}
      {detail && <small class="card-detail">{detail}</small>}
      {(url || at || retry_at) && (
        <small class="cluster">
          {at && <When at={at} />}
          {retry_at && (
            <span>
              Tried again <When at={retry_at} />
            </span>
          )}
          <WebLink url={url}>Issue</WebLink>
        </small>
      )}
    </li>
  );
}
