import { remembered } from './remembered.js';

/** `light`, `dark`, or empty for the system's. */
export const theme = remembered('localStorage', 'theme');

export function followTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const paint = (): void => {
    document.documentElement.dataset.theme = theme.value || (system.matches ? 'dark' : 'light');
  };
  system.addEventListener('change', paint);
  theme.watch(paint);
  paint();
}
