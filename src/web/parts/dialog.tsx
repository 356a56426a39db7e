import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../api/use-action.js';
import { Button } from './button.js';
import { Form } from './form.js';
import { Trouble } from './notice.js';

interface DialogProps {
  title: string;
  /** The text of the button that submits. */
  verb: string;
  isRisky?: boolean;
  /** The dialog stays open if this is refused, or gives `false`. */
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, verb, isRisky, onSubmit, onClose, children }: DialogProps): JSX.Element {
  const [element, action] = [useRef<HTMLDialogElement>(null), useAction()];
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Only closing gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  const submit = async (): Promise<unknown> => (await onSubmit()) === false || onClose();
  return (
    <dialog ref={element} class={isRisky ? 'narrow' : undefined} aria-label={title} onClose={onClose}>
      <Form onSubmit={() => action.perform(submit)}>
        <h2>{title}</h2>
        {children}
        <footer class="dialog-foot">
          <Trouble of={action.refusal} />
          <div class="cluster end">
            <Button onClick={onClose}>Cancel</Button>
            <Button kind={isRisky ? 'danger' : 'primary'} action={action}>
              {verb}
            </Button>
          </div>
        </footer>
      </Form>
    </dialog>
  );
}
