import type { JSX } from 'preact';
import { without } from '../../model/merge.js';
import type { OptionSpec, OptionTable } from '../../model/option.js';
import { Button } from '../parts/button.js';
import { type Choice, SelectField, TextField } from '../parts/fields.js';
import { type Bound, linesOf } from '../parts/form.js';
import { Icon } from '../parts/icon.js';

/** They shape a command's reply, for which the page does not wait. */
const OF_NO_USE = ['bg', 'wait', 'dry_run', 'max_chars'];

/** By option, what was typed for it. */
export type Typed = Record<string, string>;

interface Props extends Bound<Typed> {
  table: OptionTable;
  /** Those that the form has fields for. */
  except?: string[];
}

const isList = (spec?: OptionSpec): boolean => !!spec?.repeatable;

export function optionsOf(table: OptionTable, typed: Typed): Record<string, unknown> {
  const valueFor = (spec: OptionSpec | undefined, text: string): unknown =>
    !spec?.value ? true : isList(spec) ? linesOf(text) : text;
  return Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, valueFor(table[name], text)]));
}

/** Any option of a command, from the table that its `--help` is made of. */
export function OtherOptions({ table, except = [], value: typed, onChange }: Props): JSX.Element {
  const left = Object.keys(without(table, [...OF_NO_USE, ...except, ...Object.keys(typed)])).sort();
  const choices: Choice[] = [['', 'Add another option…'], ...left];
  const set = (name: string, text: string): void => onChange({ ...typed, [name]: text });
  return (
    <>
      {Object.entries(typed).map(([name, text]) => {
        const spec = table[name];
        return (
          <div class="option" key={name}>
            {spec?.value ? (
              <TextField
                required
                label={name}
                hint={`${spec.description}${isList(spec) ? '. One a line' : ''}`}
                placeholder={spec.value}
                rows={isList(spec) ? 2 : undefined}
                value={text}
                onChange={(now) => set(name, now)}
              />
            ) : (
              <p class="field">
                <b>{name}: on</b>
                <small>{spec?.description}</small>
              </p>
            )}
            <Button kind="quiet" label={`Remove ${name}`} onClick={() => onChange(without(typed, [name]))}>
              <Icon name="close" />
            </Button>
          </div>
        );
      })}
      <div class="add-option">
        <SelectField isBare label="Add another option" choices={choices} value="" onChange={(name) => set(name, '')} />
      </div>
    </>
  );
}
