import { fallbackOf } from '../model/after-attempt.js';
import { ERROR_OF_CAUSE, type Failure } from '../model/failure.js';
import { resetTime } from '../model/reset.js';
import { isCommand } from '../model/step.js';
import { type Attempt, type Group, nextRequest, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { type Change, holdForResume } from '../model/transition.js';
import { envKeyOf, type GivenEnv } from './given-env.js';

/** What keeps a group from starting more: its cost, and agents that are logged out or out of quota. */
export class Brakes {
  private spent = 0;
  /** A turn that used tokens and told no cost. */
  private uncosted?: Attempt;
  private readonly unusable = new Map<string, { failure: Failure; until?: number }>();
  /** How often a reset has been waited for since the agent last worked. */
  private readonly releases = new Map<string, number>();

  constructor(
    private readonly group: Group,
    private readonly givenEnv: GivenEnv,
  ) {}

  addCost({ usage }: Attempt): void {
    this.spent += usage?.cost_usd ?? 0;
  }

  /** Call for each attempt that ends under this supervisor. */
  note(attempt: Attempt, { resumed_after }: Task): void {
    const { agent, outcome, usage, step, ended_at } = attempt;
    this.addCost(attempt);
    const isTurn = !step || step === 'review';
    // Who resumes a task that hangs has accepted that, and would else never get past it.
    const hasSpent = outcome.phase === 'completed' || (attempt.answered && wasCutShort(attempt) && resumed_after === 0);
    if (isTurn && hasSpent && usage?.cost_usd === undefined) this.uncosted = attempt;
    if (isTurn && outcome.phase === 'completed') this.releases.delete(agent);
    if (outcome.phase !== 'failed' || this.group.tasks.length === 1) return;
    const { failure } = outcome;
    const isQuota = ERROR_OF_CAUSE[failure.cause] === 'quota_exhausted' && failure.cause !== 'budget';
    if (isQuota || (failure.cause === 'auth' && !failure.transient))
      this.unusable.set(agent, { failure, until: resetTime(failure, this.releases.get(agent) ?? 0, ended_at) });
  }

  /** Lets the agent be tried again if its limit has reset, and says whether that is news. */
  release(agent: string): boolean {
    const until = this.unusable.get(agent)?.until;
    if (until === undefined || until > Date.now()) return false;
    this.releases.set(agent, (this.releases.get(agent) ?? 0) + 1);
    return this.unusable.delete(agent);
  }

  /** The change that takes the place of the task's next attempt, if that must not start. */
  obstacleTo(task: Task): Change | undefined {
    const request = nextRequest(task);
    if (!this.givenEnv[envKeyOf(request)])
      return holdForResume('A `resume` of other tasks came without the variables of this one');
    if (isCommand(task.gate)) return undefined;
    const overrun = this.overrun();
    if (overrun) return { type: 'fail', failure: overrun, at: Date.now() };
    // To hold a team that is under way would hang it. Its member tries, and a failure goes to the sender.
    if (task.team && (task.team.from || task.attempts.length > 0)) return undefined;
    const { failure, until } = this.unusable.get(request.agent) ?? {};
    if (!failure) return undefined;
    const fallback = task.gate ? undefined : fallbackOf(task);
    if (fallback) return { type: 'requeue', request: fallback };
    const detail = `${request.agent} failed on another task (${failure.cause}): ${oneLine(failure.detail, 120)}`;
    const waits = until !== undefined && task.request.options.on_limit === 'wait';
    return { type: 'hold', hold: waits ? { held_for: 'limit_reset', detail, until } : { held_for: 'agent', detail } };
  }

  private overrun(): Failure | undefined {
    const { max_cost } = this.group;
    if (max_cost === undefined) return undefined;
    if (this.uncosted) {
      const { agent } = this.uncosted;
      const [what, action] = wasCutShort(this.uncosted)
        ? ['was stopped before it reported a cost', 'To go on although that turn is not counted: {resume all}']
        : ['reported no cost', `Give ${agent} a \`price\` in the config, then: {resume all}`];
      return { cause: 'budget', detail: `${agent} ${what}, so --max-cost cannot be kept`, action };
    }
    const spent = Number(this.spent.toFixed(6));
    if (spent < max_cost) return undefined;
    const detail = `The group has cost $${spent}, and its --max-cost is $${max_cost}`;
    return { cause: 'budget', detail, action: 'To spend more: {resume all} --max-cost USD' };
  }
}

/** Most CLIs tell the cost only at the end of a turn. */
function wasCutShort({ outcome }: Attempt): boolean {
  return outcome.phase === 'failed' && ['total', 'idle', 'max_turns'].includes(outcome.failure.cause);
}
