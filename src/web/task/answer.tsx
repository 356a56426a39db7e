import type { JSX } from 'preact';
import type { TaskReply } from '../../api/response.js';
import { Panel, Scroller } from '../parts/page.js';

export function Answer({ of }: { of: Pick<TaskReply, 'status' | 'result' | 'structured'> }): JSX.Element | null {
  const isJson = of.structured !== undefined;
  const text = isJson ? JSON.stringify(of.structured, null, 2) : of.result;
  if (!text) return null;
  return (
    <Panel title={of.status === 'completed' ? 'Answer' : 'Answer so far'}>
      <Scroller aria-label="The text" class={`prose text ${isJson ? 'code' : ''}`}>
        {text}
      </Scroller>
    </Panel>
  );
}
