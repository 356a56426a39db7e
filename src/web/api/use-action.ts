import { useState } from 'preact/hooks';
import type { Refusal } from '../../server/shapes.js';
import { refusalOf } from './request.js';

export interface Action {
  isBusy: boolean;
  refusal?: Refusal;
  /** Does nothing while earlier work is under way. A disabled button would do that too, but loses the focus. */
  perform(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'perform'>>({ isBusy: false });
  return {
    ...state,
    perform(work) {
      if (state.isBusy) return;
      setState({ isBusy: true });
      work().then(
        () => setState({ isBusy: false }),
        (thrown) => setState({ isBusy: false, refusal: refusalOf(thrown) }),
      );
    },
  };
}
