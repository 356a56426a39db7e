const LONGEST_STEP_MS = 5000;

export function monotonicNow(): number {
  return process.uptime() * 1000;
}

/**
 * A clock that counts time awake. It must be read every second or so: a longer gap is taken for a machine that
 * slept, and is not held against the agent.
 */
export function startAwakeClock(): () => number {
  let last = monotonicNow();
  let awake = 0;
  return () => {
    const now = monotonicNow();
    awake += Math.min(now - last, LONGEST_STEP_MS);
    last = now;
    return awake;
  };
}
