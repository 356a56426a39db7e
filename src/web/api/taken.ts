import { Refused } from './request.js';

/** PUT makes or replaces, so a new thing under an old name would replace the old one without a word. */
export function refuseTaken(name: string, taken: string[]): void {
  if (taken.includes(name))
    throw new Refused({
      error: 'name_taken',
      detail: `There is already one named ${name}`,
      action: 'Edit that, or choose another name',
    });
}
