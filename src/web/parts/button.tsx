import type { ComponentChildren, JSX } from 'preact';
import type { Action } from '../api/use-action.js';

interface ButtonProps {
  kind?: 'primary' | 'danger' | 'quiet';
  /** Its name, where its text would not tell it from others. */
  label?: string;
  /** It is busy while this is. */
  action?: Action;
  /** Without it, the button submits its form. */
  onClick?: () => void;
  children: ComponentChildren;
}

export function Button({ kind, label, action, onClick, children }: ButtonProps): JSX.Element {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${kind ?? ''}`}
      aria-label={label}
      aria-disabled={action?.isBusy || undefined}
      onClick={onClick}
    >
      {children}
    </button>
  );
}

export function ActionButton(props: ButtonProps & { action: Action; work: () => Promise<unknown> }): JSX.Element {
  return <Button {...props} onClick={() => props.action.perform(props.work)} />;
}
