export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** The first call works at once. Those that come during the work or the gap after it become one more. */
export function throttled(work: () => Promise<void> | void, gapMs: number): () => void {
  let [isBusy, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isBusy) return;
    for (isBusy = true; isDue; await pause(gapMs)) {
      isDue = false;
      await work();
    }
    isBusy = false;
  };
}
