import { Refused } from './request.js';

/** A new thing would hide a built-in one of that name, or one in the other config. */
export function refuseTaken(name: string, taken: string[]): void {
  if (taken.includes(name))
    throw new Refused({
      error: 'name_taken',
      detail: `There is already one named ${name}`,
      action: 'Edit that, or choose another name',
    });
}
