import { statSync } from 'node:fs';
import { MAX_LINE_BYTES } from '../model/limits.js';
import { readRange } from './files.js';

const CHUNK_BYTES = 256 * 1024;
const LF = 0x0a;

export interface LineSink {
  /** A run of whole lines. */
  lines(bytes: Buffer): void;
  skipped(byteCount: number): void;
}

/** Reads a growing file in whole lines, split on LF only. */
export class Tail {
  size = 0;
  modifiedAt = 0;
  private pieces: Buffer[] = [];
  private unfinishedBytes = 0;

  constructor(
    private readonly path: string,
    private readonly sink: LineSink,
    private offset = 0,
  ) {}

  /** Reads one chunk of what `measure` last found, if there is one. */
  read(): boolean {
    if (this.offset >= this.size) return false;
    const chunk = readRange(this.path, this.offset, Math.min(CHUNK_BYTES, this.size - this.offset));
    if (chunk.length === 0) this.size = this.offset;
    const [firstEnd, lastEnd] = [chunk.indexOf(LF) + 1, chunk.lastIndexOf(LF) + 1];
    if (firstEnd > 0) {
      this.keep(chunk.subarray(0, firstEnd));
      this.flush();
      if (lastEnd > firstEnd) this.sink.lines(chunk.subarray(firstEnd, lastEnd));
      this.offset += lastEnd - firstEnd;
    }
    this.keep(chunk.subarray(lastEnd));
    return true;
  }

  /** Hands over the line read so far. At the end of a file, that is one with no LF. */
  flush(): void {
    const [pieces, length] = [this.pieces, this.unfinishedBytes];
    this.pieces = [];
    this.unfinishedBytes = 0;
    if (length > MAX_LINE_BYTES) this.sink.skipped(length);
    else if (length > 0) this.sink.lines(Buffer.concat(pieces));
  }

  measure(): void {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    this.size = stats?.size ?? 0;
    this.modifiedAt = stats?.mtimeMs ?? 0;
  }

  private keep(piece: Buffer): void {
    this.offset += piece.length;
    this.unfinishedBytes += piece.length;
    if (this.unfinishedBytes > MAX_LINE_BYTES) this.pieces = [];
    else if (piece.length > 0) this.pieces.push(piece);
  }
}
