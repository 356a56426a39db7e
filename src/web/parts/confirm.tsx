import type { JSX } from 'preact';
import { Cell, useCell } from '../state/cell.js';
import { Dialog } from './dialog.js';

interface Question {
  title: string;
  text: string;
  verb: string;
}

const asked = new Cell<(Question & { answer(isYes: boolean): void }) | undefined>(undefined);

export function confirmed(question: Question): Promise<boolean> {
  return new Promise((answer) => asked.set({ ...question, answer }));
}

export function Confirmation(): JSX.Element | null {
  const question = useCell(asked);
  if (!question) return null;
  const { title, text, verb, answer } = question;
  // After a yes, the no changes nothing.
  const close = (): void => {
    answer(false);
    if (asked.value === question) asked.set(undefined);
  };
  return (
    <Dialog title={title} verb={verb} isRisky onSubmit={async () => answer(true)} onClose={close}>
      <p class="text">{text}</p>
    </Dialog>
  );
}
