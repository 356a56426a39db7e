// A GitHub on loopback, as its REST docs describe it, with git's own server for the repository acme/shop, once acme/old.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const TOKEN = 'ghp_0123456789dummy';

/** Gives the world a remote with the files of its repository, and the variables by which gh and git reach it. */
export async function fakeGitHub(world) {
  const bare = world.path('remotes', 'acme', 'shop.git');
  world.git('branch', '-M', 'trunk');
  world.git('clone', '-q', '--bare', '.', bare);
  const git = (...args) =>
    execFileSync('git', ['--git-dir', bare, ...args], { env: world.env, encoding: 'utf8' }).trim();
  const hub = {
    bare,
    git,
    issues: {},
    pulls: [],
    requests: [],
    permissions: { pull: true, push: true },
    roles: { tester: 'admin' },
    intercept: () => undefined,
  };

  const server = createServer(async (request, response) => {
    const [url, body] = [new URL(request.url), await buffer(request)];
    if (url.hostname === 'github.localhost') return serveGit(world, request, url, body, response);
    const call = `${request.method} ${url.pathname}${url.search}`;
    hub.requests.push(call);
    const isKnown = request.headers.authorization === `token ${TOKEN}`;
    const [status, json, headers] = isKnown
      ? ((await hub.intercept(call)) ?? answer(hub, url, body.length > 0 && JSON.parse(body), request.method))
      : [401, { message: 'Bad credentials' }];
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const proxy = `http://127.0.0.1:${server.address().port}`;
  Object.assign(world.env, { GH_HOST: 'github.localhost', GH_TOKEN: TOKEN, HTTP_PROXY: proxy, NO_PROXY: '127.0.0.1' });
  world.write(
    '../home/.gitconfig',
    `[http]\nproxy = ${proxy}\n[user]\nname = A "Tester"\nemail = tester@example.com\n`,
  );
  return hub;
}

function answer(hub, { href, pathname, searchParams }, sent, method) {
  const location = href.replace('/repos/acme/old', '/repositories/7');
  if (location !== href) return [method === 'GET' ? 301 : 307, { message: 'Moved Permanently' }, { location }];
  const [, rest] = /^\/(?:repos\/acme\/shop|repositories\/7)(.*)/.exec(pathname) ?? [];
  if (rest === '') return [200, { full_name: 'acme/shop', default_branch: 'trunk', permissions: hub.permissions }];
  const open = hub.pulls.filter(({ state }) => state === 'open');
  const isAsked = ({ head, state }) =>
    `acme:${head}` === searchParams.get('head') && state === searchParams.get('state');
  if (rest === '/pulls' && !sent) return [200, hub.pulls.filter(isAsked).reverse()];
  if (rest === '/pulls') {
    const exists =
      open.some(({ head }) => head === sent.head) && `A pull request already exists for acme:${sent.head}.`;
    const problem = exists || (!hub.git('branch', '--list', sent.head) && 'head is invalid');
    if (problem)
      return [422, { message: 'Validation Failed', errors: [{ resource: 'PullRequest', message: problem }] }];
    hub.pulls.push({
      ...sent,
      state: 'open',
      html_url: `http://github.localhost/acme/shop/pull/${hub.pulls.length + 100}`,
    });
    return [201, hub.pulls.at(-1)];
  }
  const [, login] = /^\/collaborators\/(.+)\/permission$/.exec(rest) ?? [];
  if (login) return [200, { permission: hub.roles[login] ?? 'read' }];
  const shown = (number) => {
    const { comments = [], labels = [], ...issue } = hub.issues[number];
    const named = labels.map((name) => ({ name }));
    return {
      number: Number(number),
      state: 'open',
      user: { login: 'reporter' },
      ...issue,
      labels: named,
      comments: comments.length,
    };
  };
  const isListed = ({ state, labels }) =>
    state === 'open' && labels.some(({ name }) => name === searchParams.get('labels'));
  if (rest === '/issues') return [200, Object.keys(hub.issues).map(shown).filter(isListed)];
  const [, number, part, label] = /^\/issues\/(\d+)(?:\/(comments|labels)(?:\/(.+))?)?$/.exec(rest) ?? [];
  const issue = hub.issues[number];
  if (!issue || (label && !issue.labels.includes(decodeURIComponent(label)))) return [404, { message: 'Not Found' }];
  if (!part) return [200, shown(number)];
  if (part === 'labels') {
    issue.labels =
      method === 'DELETE'
        ? issue.labels.filter((name) => name !== decodeURIComponent(label))
        : [...new Set([...issue.labels, ...sent.labels])];
    return [200, shown(number).labels];
  }
  issue.comments ??= [];
  const { comments } = issue;
  if (sent) return [201, comments[comments.push({ body: sent.body, user: { login: 'tester' } }) - 1]];
  const [size, page] = [Math.min(100, searchParams.get('per_page') ?? 30), Number(searchParams.get('page') ?? 1)];
  const link = page * size < comments.length && {
    link: `<http://api.github.localhost${pathname}?page=${page + 1}>; rel="next"`,
  };
  return [
    200,
    comments.slice((page - 1) * size, page * size).map((body) => (body.body ? body : { body, user: null })),
    link,
  ];
}

async function serveGit(world, { method, headers }, url, body, response) {
  if (url.pathname.includes('private'))
    return response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end();
  const env = {
    ...{
      PATH: world.env.PATH,
      GIT_PROJECT_ROOT: world.path('remotes'),
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'tester',
    },
    ...{ REQUEST_METHOD: method, PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1) },
    ...{ CONTENT_TYPE: headers['content-type'], HTTP_CONTENT_ENCODING: headers['content-encoding'] },
  };
  const backend = spawn('git', ['http-backend'], { env });
  backend.stdin.on('error', () => {}).end(body);
  const output = await buffer(backend.stdout);
  const head = output.toString('latin1', 0, output.indexOf('\r\n\r\n'));
  response.writeHead(Number(/^Status: (\d+)/m.exec(head)?.[1] ?? 200), {
    'content-type': /^Content-Type: (.*)/m.exec(head)?.[1] ?? 'text/plain',
  });
  response.end(output.subarray(head.length + 4));
}
