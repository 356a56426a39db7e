// How a chat looks. All text from an agent passes through `printable` here.
import type { TaskReply } from '../../api/response.js';
import { type Said, sentFrom, standingOf } from '../../api/team/transcript.js';
import type { Task } from '../../model/task.js';
import { awaitedBy } from '../../model/team.js';
import { oneLine } from '../../model/text.js';
import type { Usage } from '../../model/usage.js';
import { printable } from '../printable.js';
import { clockOf } from '../progress.js';

const COLOURS = ['36', '35', '33', '32', '34'];
const [BOLD, DIM, RED] = ['1', '2', '31'];
/** A line of an answer that could pass for somebody's turn. */
const SPEAKER = /\n(?=\[[\w.-]+\] |You\(|[\w.-]+ \u2192 )/g;

export class View {
  private readonly hasColour: boolean;

  constructor(
    private readonly names: string[],
    private readonly isInteractive: boolean,
  ) {
    this.hasColour = isInteractive && !process.env.NO_COLOR;
  }

  get prompt(): string {
    return `${this.paint(BOLD, `You(${this.names[0]})>`)} `;
  }

  note(text: string): string {
    return this.paint(DIM, printable(text));
  }

  said({ member, text, messages }: Said): string {
    const handOvers = messages.map(({ to, text }) =>
      this.note(oneLine(`${member} → ${to}: ${printable(text)}`, this.width - 2)),
    );
    return [
      ...(text.trim() ? [`${this.label(member)} ${printable(text).trim().replace(SPEAKER, '\n  ')}`] : []),
      ...handOvers,
    ].join('\n');
  }

  trouble(member: string | undefined, { status, held_for, cause, error, detail, action }: Partial<TaskReply>): string {
    const kind = held_for ?? cause ?? error;
    const what = this.paint(RED, `${status ?? 'refused'}${kind ? ` (${kind})` : ''}`);
    const line = `${member ? `${this.label(member)} ` : ''}${what}${detail ? `: ${printable(detail)}` : ''}`;
    return action ? `${line}\n${this.note(action)}` : line;
  }

  /** Who is busy, and for how long. */
  waiting(pending: Task[]): string {
    const parts = pending.flatMap((task) => {
      const { state, team } = task;
      if (state.phase === 'running')
        return `${team?.member}${state.step ? ` ${state.step}` : ''} ${clockOf(state.started_at)}`;
      if (state.phase === 'held') return `${team?.member} waits for a limit to reset`;
      return awaitedBy(task).length > 0 ? [] : `${team?.member} ${state.phase}`;
    });
    return `${this.note(oneLine(`… ${parts.join(' · ')}`, this.width - 10))} `;
  }

  status(tasks: Task[]): string {
    const sent = (counts: Map<string, number>): string =>
      [...counts].map(([to, count]) => `${count} to ${to}`).join(', ') || '-';
    const standings = this.names.map((name) => standingOf(name, tasks));
    const rows = [
      ['member', 'state', 'turns', 'used', 'messages sent'],
      ['you', '', '', '', sent(sentFrom(undefined, tasks))],
      ...standings.map((one) => [one.member, one.state, String(one.turns), used(one.usage), sent(one.sent)]),
    ];
    const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
    const [head = '', ...lines] = rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join('  ')
        .trimEnd(),
    );
    return [this.note(head), ...lines].join('\n');
  }

  private get width(): number {
    return (this.isInteractive && process.stdout.columns) || 120;
  }

  private label(member: string): string {
    return this.paint(`${BOLD};${COLOURS[this.names.indexOf(member) % COLOURS.length]}`, `[${member}]`);
  }

  private paint(style: string, text: string): string {
    return this.hasColour ? `\x1b[${style}m${text}\x1b[0m` : text;
  }
}

function used(usage: Usage | undefined): string {
  const tokens = (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);
  return (
    [tokens > 0 && `${tokens.toLocaleString('en')} tokens`, usage?.cost_usd && `$${usage.cost_usd.toFixed(4)}`]
      .filter(Boolean)
      .join(', ') || '-'
  );
}
