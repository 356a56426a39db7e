import lockfile from 'proper-lockfile';

/**
 * Runs a short, synchronous critical section. The lock goes stale by age, which cannot happen to one that is
 * held for microseconds, so a compromised lock is only ever one that we are about to release.
 */
export async function withLock<Result>(path: string, section: () => Result): Promise<Result> {
  const release = await lockfile.lock(path, {
    realpath: false,
    stale: 5000,
    retries: { retries: 300, minTimeout: 5, maxTimeout: 100, randomize: true },
    onCompromised: () => {},
  });
  try {
    return section();
  } finally {
    await release().catch(() => {});
  }
}
