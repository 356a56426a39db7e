import type { Response } from '../api/response.js';
import type { OptionTable, OptionValues } from '../model/option.js';

export interface Verb<Table extends OptionTable = OptionTable> {
  summary: string;
  /** How the words after the options show in the help. */
  words?: string;
  options: Table;
  examples: string[];
  /** Without a reply, the verb has printed for itself. */
  act(words: string[], options: OptionValues<Table>, wordsBeforeDashes: number): Promise<Response<unknown> | undefined>;
}

/** Only so that `act` gets the types of its options. */
export function defineVerb<Table extends OptionTable>(verb: Verb<Table>): Verb<Table> {
  return verb;
}
