import { createInterface, type Interface } from 'node:readline';
import { Bell } from '../../os/bell.js';
import { isTerminal, print } from '../output.js';
import { printable } from '../printable.js';

const CLEAR_BELOW = '\r\x1b[J';
const [PASTE_ON, PASTE_OFF] = ['\x1b[?2004h', '\x1b[?2004l'];
const HISTORY_SIZE = 1000;

export interface Listener {
  /** Says whether it has dealt with the line, which otherwise waits for `read`. */
  onLine(line: string): boolean;
  onInterrupt(): void;
}

/** The line where the user types, below all that is written. With a pipe on either side it is plain lines. */
export class Terminal {
  readonly isInteractive: boolean = isTerminal(0) && isTerminal(1);
  private readonly reader: Interface;
  private readonly lines: string[] = [];
  /** The lines of a paste, which make one message with the line that Enter ends. */
  private readonly pasted: string[] = [];
  /** What Up goes through. readline adds each line of a paste to it, so it is filled anew from `messages`. */
  private readonly history: string[] = [];
  private isPasting = false;
  private isClosed = false;
  private readonly bell = new Bell();

  /** `messages` are those sent so far, oldest first. */
  constructor(
    private readonly messages: string[],
    listener: Listener,
  ) {
    const { isInteractive } = this;
    const output = isInteractive ? process.stdout : undefined;
    this.reader = createInterface({
      input: process.stdin,
      output,
      history: this.history,
      historySize: HISTORY_SIZE,
      crlfDelay: Number.POSITIVE_INFINITY,
    });
    this.reader.on('line', (line) => {
      if (this.isPasting) return void this.pasted.push(line);
      // A message that was recalled comes back with CR between its lines.
      const whole = [...this.pasted.splice(0), line].join('\n').replaceAll('\r', '\n');
      if (isInteractive) this.remember(whole.trim());
      if (!(isInteractive && listener.onLine(whole))) this.lines.push(whole);
      this.bell.ring();
    });
    this.reader.on('SIGINT', listener.onInterrupt);
    this.reader.on('close', () => {
      this.isClosed = true;
      this.bell.ring();
    });
    if (!isInteractive) return;
    this.refillHistory();
    print(PASTE_ON);
    process.stdin.on('keypress', (_, key?: { name?: string }) => {
      if (key?.name?.startsWith('paste-')) this.isPasting = key.name === 'paste-start';
    });
  }

  /** `undefined` at the end of the input. */
  async read(prompt: string): Promise<string | undefined> {
    const isTypedAhead = this.lines.length > 0;
    this.show(prompt);
    while (this.lines.length === 0 && !this.isClosed) await this.bell.sleep(60_000);
    const line = this.lines.shift();
    if (line?.trim() && (isTypedAhead || !this.isInteractive)) this.write(prompt + printable(line.trim()));
    return line;
  }

  /** Puts this before what the user is typing. */
  show(prompt: string): void {
    if (!this.isInteractive || this.isClosed) return;
    this.reader.setPrompt(prompt);
    this.reader.prompt(true);
  }

  write(text: string): void {
    const isDrawn = this.isInteractive && !this.isClosed;
    const rows = isDrawn ? this.reader.getCursorPos().rows : 0;
    const clear = this.isInteractive ? (rows > 0 ? `\x1b[${rows}A` : '') + CLEAR_BELOW : '';
    // readline goes up by as many rows as it had drawn.
    print(`${clear}${text}\n${'\n'.repeat(rows)}`);
    if (isDrawn) this.reader.prompt(true);
  }

  /** Drops all that was typed and not yet read, and says whether there was any. */
  discardInput(): boolean {
    const hadInput = this.reader.line.length + this.lines.splice(0).length + this.pasted.splice(0).length > 0;
    if (this.isInteractive) for (const name of ['e', 'u']) this.reader.write(null, { ctrl: true, name });
    this.refillHistory();
    return hadInput;
  }

  close(): void {
    this.lines.length = 0;
    this.reader.close();
    if (this.isInteractive) print(CLEAR_BELOW + PASTE_OFF);
  }

  private remember(message: string): void {
    if (message && message !== this.messages.at(-1)) this.messages.push(message);
    this.refillHistory();
  }

  /** readline wants the newest first, and so too the lines of one entry, with CR between them. */
  private refillHistory(): void {
    const entries = this.messages.slice(-HISTORY_SIZE).map((message) =>
      message
        .split(/\r\n?|\n/)
        .reverse()
        .join('\r'),
    );
    this.history.splice(0, this.history.length, ...entries.reverse());
  }
}
