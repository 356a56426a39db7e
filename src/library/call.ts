import type { Attendance } from '../api/accepted.js';
import type { Response } from '../api/response.js';
import { currentFolder } from '../api/select.js';
import { misuse } from '../model/error.js';
import type { OptionTable, OptionValues } from '../model/option.js';
import { idsOf } from '../model/verb-options.js';
import { isRecord, readIds, readOptions } from './options.js';

type Act<Table extends OptionTable, Reply> = (
  ids: string[],
  options: OptionValues<Table>,
  attendance: Attendance,
) => Promise<Response<Reply>>;

export async function refuse(thrown: unknown, signal?: AbortSignal): Promise<never> {
  const isAbort = signal?.aborted && thrown === signal.reason;
  throw isAbort ? thrown : (await import('../api/refusal.js')).refusalOf(thrown);
}

/** Checks a call's arguments. Its options may stand in the place of its ids. */
export function readCall<Table extends OptionTable>(
  table: Table,
  first: unknown,
  second: unknown,
): { ids: string[]; options: OptionValues<Table>; signal?: AbortSignal } {
  const [ids, given = {}] = isRecord(first) && second === undefined ? [undefined, first] : [first, second];
  if (!isRecord(given)) throw misuse('The options are not an object', 'Pass them as in { timeout: "10m" }');
  if (given.signal !== undefined && !(given.signal instanceof AbortSignal))
    throw misuse('signal takes an AbortSignal', 'Pass the `signal` of an AbortController');
  const { signal, ...rest } = given;
  const options = readOptions(table, rest);
  if (Array.isArray(rest.taskId)) readIds(rest.taskId);
  // A signal of our own, since Node prints a warning where many calls listen to one.
  return { ids: readIds(ids), options, signal: signal && AbortSignal.any([signal]) };
}

/** Does for a program what the CLI does for a shell. The signal is its Ctrl-C. */
export async function call<Table extends OptionTable, Reply>(
  table: Table,
  [first, second]: [unknown, unknown?],
  act: Act<Table, Reply>,
): Promise<Reply> {
  const { ids, options, signal } = readCall(table, first, second);
  try {
    const folder = currentFolder();
    // The work begins only once the program's own code has had its turn, which may have moved it to another project.
    const onWait = (): void => {
      signal?.throwIfAborted();
      if (currentFolder() !== folder)
        throw misuse(
          'The program changed its folder before the call had begun',
          'Await the call first, or give `run` a `cwd`',
        );
    };
    await Promise.resolve().then(onWait);
    const named = table.task_id?.repeatable ? idsOf(ids, options) : ids;
    const { reply, onDelivered } = await act(named, options, { signal, cancelSignal: signal, onWait });
    onDelivered?.();
    // The CLI's JSON has no key without a value.
    return JSON.parse(JSON.stringify(reply));
  } catch (error) {
    return refuse(error, signal);
  }
}
