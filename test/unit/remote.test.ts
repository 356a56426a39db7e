import { expect, test } from 'vitest';
import { parseRemote } from '../../src/model/remote.js';
import { hostBehind } from '../../src/remote/gh.js';

test.each([
  'Acme/shop.js',
  'Acme/shop.js.git',
  'https://GitHub.com/Acme/shop.js/',
  'git@github.com:Acme/shop.js.git',
  'ssh://git@github.com:22/Acme/shop.js.git',
])('%s is one and the same repository', (typed) => {
  expect(parseRemote(typed, 'github.com')).toMatchObject({
    id: 'github.com/acme/shop.js',
    hosted: { host: 'github.com', name: 'Acme/shop.js' },
  });
});

test.each(['/srv/acme/shop.git', 'file:///srv/acme/shop', 'https://example.com/group/acme/shop'])(
  '%s has no API',
  (typed) => {
    expect(parseRemote(typed, 'github.com').hosted).toBeUndefined();
  },
);

test("GitHub's host for SSH over port 443 stands for GitHub", async () => {
  expect(await hostBehind('ssh.github.com')).toBe('github.com');
});
