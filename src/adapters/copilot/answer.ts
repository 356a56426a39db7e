import { paragraphs } from '../arguments.js';
import { type Json, numberOf, textOf } from '../json.js';

/** Puts together an answer that comes in parts: the CLI's last message may be only the end of it. */
export class Answer {
  text?: string;
  private isCommentary = false;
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
    [this.cutOff, this.streamed] = [this.cutOff + this.streamed, ''];
  }

  /** Takes an `assistant.message`, and gives the text that is new in it. */
  take({ content, chunkIndex, phase }: Json): string | undefined {
    const part = textOf(this.cutOff + (textOf(content) ?? ''));
    // A response is split wherever the model stops to reason, so its last chunk may even be empty.
    const goesOn = numberOf(chunkIndex) && !(part && this.isCommentary);
    this.text = goesOn ? paragraphs(this.text, part) : part;
    if (part) this.isCommentary = phase === 'commentary';
    [this.cutOff, this.streamed] = ['', ''];
    return part;
  }
}
