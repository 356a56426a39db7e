import type { ComponentChildren, JSX } from 'preact';
import type { Status } from '../../api/response.js';
import { Icon } from './icon.js';

interface TileProps {
  name: string;
  value?: string;
  /** Set while the figure calls for a look. */
  tone?: Status;
  link?: string;
  children?: ComponentChildren;
}

export function Tile({ name, value = '–', tone, link, children }: TileProps): JSX.Element {
  const Tag = link ? 'a' : 'div';
  return (
    <Tag class={tone ? `tile toned tone-${tone}` : 'tile'} {...(link && { href: link })}>
      <span class="tile-name">
        {name}
        {tone && <Icon name={tone} />}
      </span>
      <strong>{value}</strong>
      <small>{children}</small>
    </Tag>
  );
}
