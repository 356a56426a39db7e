import type { JSX } from 'preact';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';

const PATHS = {
  running: 'M8 1.75A6.25 6.25 0 1 1 1.75 8M8 7a1 1 0 1 0 0 2a1 1 0 0 0 0-2',
  queued: `${RING}M8 4.75V8l2 1.5`,
  held: `${RING}M6.5 5.75v4.5M9.5 5.75v4.5`,
  completed: `${RING}M5.25 8.25l2 2l3.5-4.25`,
  failed: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  cancelled: `${RING}M3.75 12.25l8.5-8.5`,
  skipped: `${RING}M5.25 8h5.5`,
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  tasks: 'M6 4h8M6 8h8M6 12h8M2.25 4h.5M2.25 8h.5M2.25 12h.5',
  board: 'M2 2.5h12v11H2zM6 2.5v11M10 2.5v11',
  personas: 'M8 2.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5M2.75 14c.5-5 10-5 10.5 0',
  hooks: 'M9 1.5L3 9h4.5L7 14.5L13 7H8.5z',
  agents: 'M1.75 2.75h12.5v10.5H1.75zM4.5 6l2 2l-2 2M8.5 10.25h3',
  usage: 'M2 14h12M4 11.5V8M8 11.5v-9M12 11.5v-6',
  events: 'M1.5 8h3l2-5l3 10l2-5h3',
  group: 'M8 2l6.25 3.25L8 8.5L1.75 5.25zM1.75 8.25L8 11.5l6.25-3.25M1.75 11L8 14.25L14.25 11',
  folder: 'M1.75 3h4.5l1.5 2h6.5v8H1.75z',
  plus: 'M8 3v10M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
