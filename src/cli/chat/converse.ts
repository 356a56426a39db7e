import { approve } from '../../api/approve.js';
import { cancel } from '../../api/cancel.js';
import { refusalOf } from '../../api/refusal.js';
import { EXIT, exitCodeOf, type Status } from '../../api/response.js';
import { resume } from '../../api/resume.js';
import type { Chat } from '../../api/team/chat.js';
import { followGoal } from '../../api/team/follow.js';
import { misuse } from '../../model/error.js';
import { checkOptions, type OptionTable } from '../../model/option.js';
import { mentionsIn } from '../../model/route.js';
import { isFinished, type Task } from '../../model/task.js';
import { bestEffort } from '../../os/files.js';
import { readPrompt } from '../../store/tasks.js';
import { verb as approveVerb } from '../commands/approve.js';
import { verb as resumeVerb } from '../commands/resume.js';
import { parseFlags } from '../flags.js';
import { helpOrRefuse } from '../help.js';
import { printable } from '../printable.js';
import { Terminal } from './terminal.js';
import { View } from './view.js';

const HELP = '@name TEXT addresses a member · /status · /resume · Ctrl-C stops a turn · exit leaves';
const LEAVE = /^\/?(exit|quit)$/i;
const GO_ON = /^\/(resume|approve)(?: |$)/i;

/** Runs a chat to its end, and returns the exit code. */
export function converse(chat: Chat): Promise<number> {
  return new Conversation(chat).run();
}

class Conversation {
  private readonly terminal: Terminal;
  private readonly view: View;
  private readonly outcomes: Status[] = [];
  /** Set while the team is at work. */
  private turn?: AbortController;

  constructor(private readonly chat: Chat) {
    const history = chat.goals.flatMap((goal) => bestEffort(() => typedFor(goal)) ?? []);
    this.terminal = new Terminal(history, {
      onLine: (line) => this.turn !== undefined && this.answerInTurn(line.trim()),
      onInterrupt: () => this.interrupt(),
    });
    this.view = new View(chat.names, this.terminal.isInteractive);
    process.on('SIGINT', () => this.interrupt());
  }

  async run(): Promise<number> {
    const { terminal, view, chat } = this;
    if (terminal.isInteractive) terminal.write(view.note(`Team: ${chat.names.join(', ')}\n${HELP}`));
    await this.guarded(() => this.catchUp());
    for (;;) {
      const line = (await terminal.read(view.prompt))?.trim();
      if (line === undefined || LEAVE.test(line)) break;
      if (line !== '' && !this.answerAtOnce(line)) await this.guarded(() => this.act(line));
    }
    terminal.close();
    const worktree = chat.goals.at(-1)?.worktree;
    if (worktree && !worktree.is_remote)
      terminal.write(view.note(`The work is in ${worktree.path}. To land it: subagent-cli apply ${chat.id}`));
    if (chat.id) terminal.write(view.note(`To go on: subagent-cli chat --resume ${chat.id}`));
    return terminal.isInteractive ? EXIT.done : exitCodeOf(this.outcomes);
  }

  /** A chat that is resumed shows its last exchange, and finishes it if that was cut off. */
  private async catchUp(): Promise<void> {
    const last = this.chat.goals.at(-1);
    if (!last || (isFinished(last.state) && !this.terminal.isInteractive)) return;
    this.terminal.write(this.view.prompt + printable(typedFor(last)));
    const state = await this.chat.lastState();
    const isCutOff =
      state?.phase === 'held'
        ? state.held_for === 'resume'
        : state?.phase === 'failed' && state.failure.cause === 'lost';
    if (isCutOff) await resume([last.key], this.chat.changes);
    await this.follow(last.key);
  }

  private answerInTurn(line: string): boolean {
    if (LEAVE.test(line)) this.terminal.write(this.view.note('Leaving once this turn has ended. Ctrl-C stops it'));
    return this.answerAtOnce(line);
  }

  private answerAtOnce(line: string): boolean {
    if (!/^\/[a-z?]+$/i.test(line) || LEAVE.test(line) || GO_ON.test(line)) return false;
    this.terminal.write(line.toLowerCase() === '/status' ? this.view.status(this.chat.tasks) : this.view.note(HELP));
    return true;
  }

  private async act(line: string): Promise<void> {
    const { chat, terminal, view } = this;
    if (GO_ON.test(line)) return this.goOn(line.slice(1).split(/\s+/));
    const { to, rest } = mentionsIn(line, chat.names);
    if (to.length > 0 && rest === '') return terminal.write(view.note(`Put the message after @${to[0]}`));
    const stranger = to.length === 0 && /^@([\w-]+)[\s:,]/.exec(line)?.[1];
    if (stranger) terminal.write(view.note(`${stranger} is no member, so this goes to ${chat.names[0]}`));
    if ((await chat.lastState())?.phase === 'held') {
      await cancel([chat.id as string], {});
      terminal.write(view.note('The turn that was held is cancelled'));
    }
    for (const member of to.length > 0 ? new Set(to) : chat.names.slice(0, 1)) {
      if (this.turn?.signal.aborted) return;
      const { key, warnings = [] } = await chat.say(member, rest);
      for (const warning of warnings) terminal.write(view.note(warning));
      await this.follow(key);
    }
  }

  /** It takes the options of that command, such as a higher --max-hops. */
  private async goOn([typed = '', ...args]: string[]): Promise<void> {
    const [name, last] = [typed.toLowerCase(), this.chat.goals.at(-1)];
    if (!last || last.state.phase === 'completed')
      return this.terminal.write(this.view.note('Nothing is left to go on with'));
    const verb = name === 'approve' ? approveVerb : resumeVerb;
    const parsed = parseFlags(verb, args);
    if (!parsed) return helpOrRefuse(name, verb, args);
    if (parsed.words.length > 0) throw misuse(`/${name} takes only options`, 'Put your message on a line of its own');
    const options = { ...this.chat.changes, ...checkOptions(verb.options as OptionTable, parsed.given), wait: false };
    const since = Date.now();
    await (name === 'approve' ? approve : resume)([last.group], options);
    this.chat.replaceOptions(options);
    await this.follow(last.key, since);
  }

  private async follow(key: string, since = 0): Promise<void> {
    const { terminal, view } = this;
    const reply = await followGoal(key, since, {
      cancelSignal: (this.turn as AbortController).signal,
      onSaid: (said) => terminal.write(view.said(said)),
      onTrouble: (member, trouble) => terminal.write(view.trouble(member, trouble)),
      onNote: (text) => terminal.write(view.note(text)),
      onWaiting: (pending) => terminal.show(view.waiting(pending)),
    });
    this.outcomes.push(reply?.status ?? 'failed');
    const action = reply?.action?.replace(/subagent-cli (resume|approve) [\w.-]+/, '/$1');
    if (reply?.status !== 'completed')
      terminal.write(view.trouble(reply?.member, { status: 'failed', ...reply, action }));
    if (reply?.pr_url) terminal.write(view.note(reply.pr_url));
  }

  /** A refusal ends the turn, and not the chat. */
  private async guarded(work: () => Promise<void>): Promise<void> {
    this.turn = new AbortController();
    this.terminal.show(this.view.waiting([]));
    await work().catch((error) => {
      this.outcomes.push('failed');
      this.terminal.write(this.view.trouble(undefined, refusalOf(error).toJSON()));
    });
    this.turn = undefined;
  }

  private interrupt(): void {
    const { terminal, turn, view } = this;
    const hadInput = terminal.discardInput();
    turn?.abort();
    if (!terminal.isInteractive) terminal.close();
    else if (!turn && !hadInput) terminal.write(view.note('To leave: exit, or Ctrl-D'));
  }
}

function typedFor({ key, team }: Task): string {
  return (team && team.member !== team.names[0] ? `@${team.member} ` : '') + readPrompt(key);
}
