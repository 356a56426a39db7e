import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { LogEvent } from '../../api/replies.js';
import { counted, dotted, spaced, whole } from '../format.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Scroller } from '../parts/page.js';
import { costOf } from '../parts/values.js';
import { isAtWork } from './commands.js';
import { type Tail, useLog } from './use-log.js';
import type { Task } from './use-task.js';

function wordsOf(event: LogEvent): [label: string, text: string] {
  switch (event.type) {
    case 'started':
      return ['started', dotted(event.agent, event.model, `attempt ${event.attempt}`)];
    case 'text':
      return ['says', event.text];
    case 'tool':
      return [event.name, event.input];
    case 'tool_result':
      return [event.ok ? 'result' : 'error', event.output];
    case 'retry':
      return ['retry', dotted(event.cause, event.detail)];
    case 'usage':
      return [
        'usage',
        dotted(`${whole(event.input_tokens ?? 0)} tokens in`, `${whole(event.output_tokens ?? 0)} out`, costOf(event)),
      ];
    case 'finished':
      return [event.status, dotted(event.cause && spaced(event.cause), event.detail)];
  }
}

export function Log({ task }: { task: Task }): JSX.Element {
  const log = useLog(task.key, isAtWork(task) ? 'at work' : `${task.status} ${task.finished_at}`);
  return (
    <Loaded from={log}>
      {(tail) => (tail.events.length > 0 ? <Lines {...tail} /> : <Empty title="No events yet" />)}
    </Loaded>
  );
}

function Lines({ events, dropped }: Tail): JSX.Element {
  const [list, isAtEnd] = [useRef<HTMLOListElement>(null), useRef(true)];
  // It keeps to the end, unless the reader has scrolled away from it.
  useLayoutEffect(() => {
    const box = list.current?.parentElement;
    if (box && isAtEnd.current) box.scrollTop = box.scrollHeight;
  }, [events]);
  const lines = useMemo(() => events.map((event, index) => <Line key={dropped + index} event={event} />), [events]);
  return (
    <Scroller
      aria-label="Events"
      class="log"
      onScroll={({ currentTarget: box }) => {
        isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
      }}
    >
      {dropped > 0 && <small>{counted(dropped, 'earlier event')} left out. The logs command has all.</small>}
      <ol ref={list}>{lines}</ol>
    </Scroller>
  );
}

function Line({ event }: { event: LogEvent }): JSX.Element {
  const [label, text] = wordsOf(event);
  const isBad = event.type === 'retry' || (event.type === 'tool_result' && !event.ok);
  return (
    <li class={`log-${event.type} ${isBad ? 'bad' : ''}`}>
      <span class="clipped" title={label}>
        {dotted(event.step, label)}
      </span>
      <span class="text">{text}</span>
    </li>
  );
}
