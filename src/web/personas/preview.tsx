import type { JSX } from 'preact';
import type { Rendered } from '../../server/shapes.js';
import { pause } from '../api/pace.js';
import { change } from '../api/request.js';
import { useLoaded } from '../api/use-resource.js';
import { dotted } from '../format.js';
import { Loaded } from '../parts/notice.js';
import { Scroller } from '../parts/page.js';

const TYPING_MS = 120;

export function Preview({ text }: { text: string }): JSX.Element {
  const rendered = useLoaded(text, async (signal) => {
    await pause(TYPING_MS);
    signal.throwIfAborted();
    return change<Rendered>('POST', 'render', { text });
  });
  return (
    <div class="field">
      <b>What the agent is told</b>
      <Scroller aria-label="Rendered prompt" class="preview">
        <Loaded from={rendered}>
          {({ agent, access, model, instructions }) => (
            <>
              <small>{dotted(agent, `${access} access`, model)}</small>
              <p class="text">{instructions}</p>
            </>
          )}
        </Loaded>
      </Scroller>
    </div>
  );
}
