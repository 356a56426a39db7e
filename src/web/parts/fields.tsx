import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { Bound } from './form.js';

interface Labelled {
  label: string;
  hint?: string;
  /** In a row of filters, only a screen reader needs the label. */
  isBare?: boolean;
}

interface FieldProps extends Labelled {
  children: (ties: { id: string; 'aria-describedby'?: string }) => ComponentChildren;
}

function Field({ label, hint, isBare, children }: FieldProps): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={isBare ? 'unseen' : undefined}>
        {label}
      </label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface TextProps extends Labelled, Bound<string> {
  placeholder?: string;
  required?: boolean;
  /** With rows, it takes several lines. */
  rows?: number;
  isCode?: boolean;
  isSecret?: boolean;
}

export function TextField({ label, hint, isBare, onChange, rows, isCode, isSecret, ...rest }: TextProps): JSX.Element {
  const shared = {
    ...rest,
    class: isCode ? 'code' : undefined,
    spellcheck: !!rows && !isCode,
    autocomplete: 'off',
    autocapitalize: 'off' as const,
    onInput: (event: Event): void => onChange((event.currentTarget as HTMLInputElement).value),
  };
  const line = (ties: object): JSX.Element =>
    isSecret ? <input type="password" {...ties} {...shared} /> : <input {...ties} {...shared} />;
  return (
    <Field {...{ label, hint, isBare }}>
      {(ties) => (rows ? <textarea rows={rows} {...ties} {...shared} /> : line(ties))}
    </Field>
  );
}

export type Choice = string | [value: string, label: string];

export function SelectField({
  value,
  onChange,
  choices,
  ...labelled
}: Labelled & Bound<string> & { choices: Choice[] }): JSX.Element {
  const pairs = choices.map((choice) => (typeof choice === 'string' ? [choice, choice] : choice));
  // A value from a config or a link must not look like the first choice.
  if (!pairs.some(([known]) => known === value)) pairs.push([value, value]);
  return (
    <Field {...labelled}>
      {(ties) => (
        <select {...ties} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
          {pairs.map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({ label, hint, value, onChange }: Labelled & Bound<boolean>): JSX.Element {
  return (
    <label class="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** Tells whose config something new goes into. */
export function ScopeField(bound: Bound<string>): JSX.Element {
  const choices: Choice[] = [
    ['user', 'Your config'],
    ['project', "The project's config"],
  ];
  return <SelectField label="Save in" choices={choices} {...bound} />;
}
