import { type ErrorCode, SubagentError } from '../model/error.js';
import { isText } from '../model/text.js';

/** The text of whatever a person has saved or sent, the same from any editor. */
export function decode(bytes: Buffer, subject: string, error: ErrorCode): string {
  if (!isText(bytes))
    throw new SubagentError(
      error,
      `${subject} is not UTF-8 text; it may be UTF-16, an older code page, or binary`,
      'Save it as UTF-8. In PowerShell, write it with `Set-Content -Encoding utf8` and not with `>`',
    );
  // Files that were joined each bring their BOM.
  return withLineFeeds(bytes.toString().replace(/^\ufeff+/gm, ''));
}

/** CR on every line is how the file was saved. On some lines only, it is part of what the text quotes. */
function withLineFeeds(text: string): string {
  if (/(?<!\r)\n/.test(text)) return text;
  // A program on Windows that writes CRLF in text mode gives two CRs.
  const end = text.includes('\n') ? (/(?<!\r\r)\n/.test(text) ? '\r\n' : '\r\r\n') : '\r';
  // In pieces that cut no line end, as V8 would hold an object for each of millions of lines.
  return text.replace(/.{1,65536}\r{0,2}\n?/gs, (piece) => piece.split(end).join('\n'));
}
