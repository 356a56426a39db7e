import { setTimeout as sleep } from 'node:timers/promises';
import { type Json, listOf, objectOf, textOf } from '../adapters/json.js';
import type { Hosted } from '../model/remote.js';
import { fenced } from '../model/review-prompt.js';
import { cut } from '../model/text.js';
import { identify, livenessOf } from '../os/identity.js';
import { request } from '../remote/api.js';
import { commentsOf, quoteIssue } from '../remote/issue.js';
import { writersOf } from '../remote/writers.js';
import type { Address, ItemRef, Run } from '../store/ledgers.js';
import { type Item, markerOf, type Report, type Source } from './source.js';
import { splitItem } from './wishes.js';

export const NEEDS_HUMAN = 'needs-human';
/** GitHub takes 65,536. */
const COMMENT_CHARS = 60_000;
const MAX_PAGES = 10;
const POSTING_MS = 60_000;
/** Also what a member is called whose membership is private. */
const OUTSIDER = /^(NONE|MANNEQUIN|CONTRIBUTOR|FIRST_TIME\w+)$/;
const GONE = [404, 410];

/** Open issues with a label. The outcome becomes a comment, and the label moves on. */
export class GitHubSource implements Source {
  readonly id: string;
  readonly nextId?: string;
  readonly address: Address;

  constructor(
    readonly repo: Hosted,
    private readonly label: string,
    private readonly next: string | undefined,
  ) {
    const idOf = (name: string): string => `github ${repo.host}/${repo.name} ${name}`.toLowerCase();
    this.id = idOf(label);
    this.nextId = next && idOf(next);
    this.address = { kind: 'github', repo, label, next };
  }

  async waiting(): Promise<ItemRef[]> {
    const items: ItemRef[] = [];
    const query = `state=open&labels=${encodeURIComponent(this.label)}&sort=created&direction=asc&per_page=100`;
    for (let [page, hasNext] = [1, true]; hasNext && page <= MAX_PAGES; page++) {
      const answer = await request(this.repo, `/issues?${query}&page=${page}`);
      // The list has pull requests too.
      for (const { number, title, html_url } of listOf(answer.body)
        .map(objectOf)
        .filter((one) => !one.pull_request))
        items.push({
          ref: String(Number(number)),
          title: `#${number} ${cut(textOf(title) ?? '', 200)}`,
          url: textOf(html_url),
        });
      hasNext = answer.hasNext;
    }
    return items;
  }

  /** The list may lag behind the issue itself. */
  async take(run: Run): Promise<boolean> {
    const issue = await this.issueOf(run);
    return issue !== undefined && issue.state !== 'closed' && this.isOurs(issue, run);
  }

  async read(run: Run): Promise<Item> {
    const [number, issue, mayWrite] = [Number(run.ref), (await this.issueOf(run)) ?? {}, writersOf(this.repo)];
    const comments: Json[] = [];
    for (const comment of await commentsOf(this.repo, number, issue))
      if (isFromBoard(comment) || (await mayWrite(comment))) comments.push(comment);
    const model = labelsOf(issue)
      .find((name) => /^model:/i.test(name))
      ?.replace(/^model: */i, '');
    const isByWriter = await mayWrite(issue);
    const { text, title } = quoteIssue(this.repo, number, issue, comments);
    return {
      text,
      model,
      wishes: isByWriter ? splitItem(`Issue ${number}`, textOf(issue.body) ?? '').frontMatter : undefined,
      isFromOutside: OUTSIDER.test(textOf(issue.author_association) ?? '') && !isByWriter,
      usualPrompt: `Resolve issue ${number}.`,
      issue: { number, title, repo: this.repo.name },
    };
  }

  /** It keeps its label, and a login or a quota is nothing for the issue's readers. */
  async block(): Promise<void> {}

  isStillThere({ ref }: Run, waiting: ItemRef[]): boolean {
    return waiting.some((item) => item.ref === ref);
  }

  async finish(run: Run, report: Report, save: () => void): Promise<void> {
    // It may have outlived a server that was killed.
    for (let waited = 0; run.poster && livenessOf(run.poster) === 'alive' && waited < POSTING_MS; waited += 20)
      await sleep(20);
    const [issue, path] = [await this.issueOf(run), `/issues/${run.ref}`];
    if (!issue) return;
    // Whatever count the issue gives, as that may lag.
    const comments = await commentsOf(this.repo, Number(run.ref), {}, Number.POSITIVE_INFINITY);
    if (!comments.some(({ body }) => textOf(body)?.startsWith(markerOf(run)))) {
      const onStart = (pid: number): void => {
        run.poster = identify(pid);
        save();
      };
      await request(this.repo, `${path}/comments`, { body: { body: commentOf(run, report) }, onStart });
    }
    // Without it, the labels have been moved already: by us, or by a person.
    if (!this.isOurs(issue, run)) return;
    const label = report.ok ? this.next : NEEDS_HUMAN;
    if (label) await request(this.repo, `${path}/labels`, { body: { labels: [label] } });
    for (const old of [...(report.ok ? [NEEDS_HUMAN] : []), this.label].filter(
      (one) => one !== label && hasLabel(issue, one),
    ))
      await request(this.repo, `${path}/labels/${encodeURIComponent(old)}`, { method: 'DELETE', expected: GONE });
  }

  private async issueOf({ ref }: Run): Promise<Json | undefined> {
    const { status, body } = await request(this.repo, `/issues/${ref}`, { expected: GONE });
    // A login that has lost the repository gets a 404 as well, and then this throws.
    if (GONE.includes(status)) await request(this.repo, '');
    return GONE.includes(status) ? undefined : objectOf(body);
  }

  private isOurs(issue: Json, { reopened }: Run): boolean {
    return hasLabel(issue, this.label) || (!!reopened && hasLabel(issue, NEEDS_HUMAN));
  }
}

function hasLabel(issue: Json, label: string): boolean {
  return labelsOf(issue).some((name) => name.toLowerCase() === label.toLowerCase());
}

function labelsOf({ labels }: Json): string[] {
  return listOf(labels).flatMap((label) => textOf(label) ?? textOf(objectOf(label).name) ?? []);
}

/** An earlier stage that ran as an app, which the repository has installed and which is no collaborator. */
function isFromBoard({ user, body }: Json): boolean {
  return objectOf(user).type === 'Bot' && textOf(body)?.startsWith('<!-- subagent-cli ') === true;
}

/** In a fence, the agent's words mention nobody, close no issue and load no image. */
function commentOf(run: Run, { heading, text, notes }: Report): string {
  const { links = [], others = [] } = Object.groupBy(notes, (note) => (/^https?:\S+$/.test(note) ? 'links' : 'others'));
  const quoted = [cut(text, COMMENT_CHARS), text.length > COMMENT_CHARS && '(cut short)', ...others]
    .filter(Boolean)
    .join('\n\n');
  return [`${markerOf(run)}\n**${heading}**`, ...links, fenced(quoted)].join('\n\n');
}
