import { paragraphs } from '../arguments.js';
import { type Json, textOf } from '../json.js';

/** Puts together an answer that comes in parts: the CLI's last message may be only the end of it. */
export class Answer {
  text?: string;
  /** The phase of this turn's latest text, if it has any. */
  private said?: 'commentary' | 'answer';
  /** What has been streamed, and is in no message yet. */
  private streamed = '';
  /** A response that hits the output limit gets no message, and the CLI asks for the rest in another turn. */
  private cutOff = '';

  stream(delta: string): void {
    this.streamed += delta;
  }

  dropStreamed(): void {
    this.streamed = '';
  }

  endTurn(): void {
    [this.cutOff, this.streamed, this.said] = [this.cutOff + this.streamed, '', undefined];
  }

  /** Takes an `assistant.message`, and gives the text that is new in it. */
  take({ content, phase }: Json): string | undefined {
    const part = textOf(this.cutOff + (textOf(content) ?? ''));
    // A response is split wherever the model stops to reason, so its last message may even be empty.
    const goesOn = part ? this.said === 'answer' : this.said !== undefined;
    this.text = goesOn ? paragraphs(this.text, part) : part;
    if (part) this.said = phase === 'commentary' ? phase : 'answer';
    [this.cutOff, this.streamed] = ['', ''];
    return part;
  }
}
