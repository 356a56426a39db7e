import { refusalOf } from '../api/refusal.js';
import { resume } from '../api/resume.js';
import { run as runTask } from '../api/run.js';
import { currentProject, type Selection, selectKey } from '../api/select.js';
import { awaitTasks } from '../engine/await-tasks.js';
import { cancelTasks } from '../engine/cancel.js';
import { SubagentError } from '../model/error.js';
import { newKey } from '../model/id.js';
import { cut } from '../model/text.js';
import { Unanswered } from '../remote/api.js';
import { type ItemRef, type Ledger, type Run, readLedger, saveLedger } from '../store/ledgers.js';
import { clearMark } from '../store/marks.js';
import { keyOfName } from '../store/names.js';
import type { Entry } from './entries.js';
import { hasFullAccess, isSound, orderFor, termsOf, variablesOf } from './order.js';
import { fateOf, isSuccess, pastRunOf, type Reply, replyOf, reportOf, troubleOf } from './outcome.js';
import { wishesOf } from './wishes.js';

const MAX_PAST = 50;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [2000, 30 * 60_000];
const NEVER_STARTED: Reply = { status: 'failed', detail: 'Its entry left the config before its task had started' };

/** Told of each run that has come to rest. */
export type OnRest = (run: Run, reply: Reply) => void;

/**
 * Takes each of an entry's runs from its item to its outcome. Each step is on record before it is taken and can be
 * repeated, so any other server can go on from wherever this one is killed.
 */
export class Runs {
  readonly ledger: Ledger;
  private saved: string;
  /** How many are under way. */
  busy = 0;
  /** Each keeps its place, as an approval can start it at any moment. */
  readonly held = new Map<Run, Selection>();

  constructor(
    private readonly entry: Entry,
    private readonly onRest?: OnRest,
  ) {
    this.ledger = readLedger(entry.source.id);
    this.saved = JSON.stringify(this.ledger);
  }

  save(): void {
    const now = JSON.stringify(this.ledger);
    if (now !== this.saved) saveLedger(this.entry.source.id, this.ledger);
    this.saved = now;
  }

  /** An item that has been given a failure follows its task again, if a person has resumed or applied that. */
  async reopenResumed(): Promise<void> {
    const { ledger, entry } = this;
    for (const past of entry.config.source ? ledger.past : []) {
      const isLatest = [...ledger.open, ...ledger.past].find(({ ref }) => ref === past.ref) === past;
      const selection = isLatest && past.status !== 'completed' ? selectKey(currentProject(), past.key) : undefined;
      const reply = selection && (await replyOf(selection, true));
      if (!reply || !(isSuccess(reply) || fateOf(reply) === 'under way')) continue;
      const { ref, title, url, id, key, file, reopened = 0 } = past;
      const run: Run = { ref, title, url, id, key, file, root: entry.root, reopened: reopened + 1 };
      if (!(await entry.source.take(run))) continue;
      ledger.past = ledger.past.filter((other) => other !== past);
      ledger.open.push(run);
      this.save();
      await this.advance(run);
    }
  }

  /** A person has taken the item away, so nobody is to approve its task. */
  async withdraw(run: Run): Promise<void> {
    const selection = this.held.get(run);
    if (selection && (await this.entry.source.take(run))) return;
    if (selection) {
      await cancelTasks(selection.keys);
      this.held.delete(run);
      this.onRest?.(run, { status: 'cancelled', detail: 'Its item was edited, or taken away' });
    }
    this.drop(run);
  }

  async begin(item: ItemRef): Promise<void> {
    const { ledger, entry } = this;
    const known = ledger.open.find(({ ref }) => ref === item.ref);
    if (known) return known.blocked && this.retry(known);
    const run: Run = { ...item, id: `${entry.name}-${newKey()}`, root: entry.root };
    ledger.open.push(Object.assign(run, entry.source.reserve?.(run)));
    ledger.waiting = ledger.waiting.filter(({ ref }) => ref !== item.ref);
    this.save();
    await this.submit(run);
  }

  async advance(run: Run): Promise<void> {
    const project = currentProject();
    const selection = selectKey(project, run.key ?? keyOfName(project, run.id));
    if (!selection && run.key)
      return this.close(run, { status: 'failed', error: 'lost', detail: 'Its task has been cleaned up' });
    if (!selection && run.blocked) return;
    if (!selection) return this.entry.isFormer ? this.block(run, NEVER_STARTED) : this.submit(run);
    run.key = selection.group?.key ?? selection.keys[0];
    // This gives a task whose supervisor was killed another, which keeps its timeouts.
    await awaitTasks(selection.keys, {}, { timeoutMs: 0 });
    const reply = await replyOf(selection, true);
    const fate = fateOf(reply);
    if (fate === 'ended') return this.close(run, await replyOf(selection, false), selection);
    if (fate === 'cut off' && !run.setbacks && !this.entry.isFormer)
      return this.retry(Object.assign(run, { setbacks: 1 }));
    if (fate === 'cut off' || fate === 'setback') return run.blocked ? undefined : this.block(run, reply);
    // A person has resumed it.
    if (run.blocked) await this.unblock(run);
    if (fate === 'under way') return void this.busy++;
    this.held.set(run, selection);
    this.onRest?.(run, reply);
  }

  private async submit(run: Run): Promise<void> {
    const { entry, ledger } = this;
    if (!(await entry.source.take(run))) return this.drop(run);
    const read = await entry.source
      .read(run)
      .then(async (item) => ({ item, ...wishesOf(item, await hasFullAccess(entry)) }))
      .catch(asItemsFault);
    if (read instanceof SubagentError) return this.close(run, { status: 'failed', ...read.toJSON() });
    Object.assign(run, { ignored: read.ignored, terms: termsOf(entry) });
    this.save();
    try {
      const { prompt, options } = await orderFor(entry, read.item, read.options, ledger.past);
      const { issue } = read.item;
      const closes = options.pr && issue && issue.repo === options.repo ? { ...issue, text: '' } : undefined;
      await runTask(prompt, { ...options, task_id: run.id, bg: true }, {}, { issue: closes });
      run.key = keyOfName(currentProject(), run.id);
      this.busy++;
      this.save();
    } catch (error) {
      const reply: Reply = { status: 'failed', ...refusalOf(error).toJSON() };
      const isWishRefused = reply.error === 'unsupported' || reply.error === 'invalid_usage';
      if (
        /^The prompt is/.test(reply.detail ?? '') ||
        (isWishRefused && Object.keys(read.options).length > 0 && (await isSound(entry, read.item)))
      )
        return this.close(run, reply);
      // The entry is at fault, and would be for each other item too.
      ledger.due = [];
      await this.block(run, reply);
    }
  }

  private async retry(run: Run): Promise<void> {
    // Its task has the options that the entry had, which may have been less careful.
    if (run.key && run.terms !== termsOf(this.entry)) {
      await cancelTasks(selectKey(currentProject(), run.key)?.keys ?? []);
      Object.assign(run, { key: undefined, id: `${this.entry.name}-${newKey()}` });
    }
    if (!run.key) {
      run.blocked = undefined;
      this.save();
      return this.submit(run);
    }
    await this.unblock(run);
    try {
      await resume([run.key], { env: variablesOf(this.entry) });
      this.busy++;
    } catch (error) {
      await this.block(run, { status: 'failed', ...refusalOf(error).toJSON() });
    }
  }

  private async unblock(run: Run): Promise<void> {
    run.blocked = undefined;
    this.save();
    await this.entry.source.take(run);
  }

  private async block(run: Run, reply: Reply): Promise<void> {
    const { detail = reply.status, reset_at } = troubleOf(reply);
    const report = reportOf(this.entry, run, reply);
    const when = this.entry.isFormer ? 'once an entry has this source' : 'later';
    await this.entry.source.block(run, { ...report, notes: [`It is tried again ${when}`] });
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** (run.setbacks ?? 0), LONGEST_PAUSE_MS);
    run.blocked = { detail: cut(detail, 500), retry_at: Math.max(Date.now() + pause, Date.parse(reset_at ?? '') || 0) };
    run.setbacks = (run.setbacks ?? 0) + 1;
    this.save();
    this.onRest?.(run, reply);
  }

  private async close(run: Run, reply: Reply, selection?: Selection): Promise<void> {
    const report = reportOf(this.entry, run, reply);
    await this.entry.source.finish(run, report, () => this.save());
    this.ledger.past = [pastRunOf(run, reply, report), ...this.ledger.past].slice(0, MAX_PAST);
    this.drop(run);
    // Its item has the outcome now. A scheduled run has none, and waits to be read.
    for (const task of (this.entry.config.source && selection?.keys) || []) clearMark(currentProject(), 'unread', task);
    this.onRest?.(run, reply);
  }

  drop(run: Run): void {
    this.ledger.open = this.ledger.open.filter((other) => other !== run);
    this.save();
  }
}

/** Any other error is the source's, and the item is read again. */
function asItemsFault(error: unknown): SubagentError {
  if (error instanceof SubagentError && !(error instanceof Unanswered)) return error;
  throw error;
}
