import type { ComponentChildren, JSX } from 'preact';
import { Scroller } from './page.js';

export interface Column<Item> {
  name: string;
  cell(item: Item): ComponentChildren;
  kind?: 'figure' | 'wide';
}

interface TableProps<Item> {
  label: string;
  columns: Column<Item>[];
  items: Item[];
}

export function Table<Item>({ label, columns, items }: TableProps<Item>): JSX.Element {
  return (
    <Scroller aria-label={`${label}, as a table`}>
      <table>
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} scope="col" class={kind}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, index) => (
            <tr key={index}>
              {columns.map(({ name, kind, cell }) => (
                <td key={name} class={kind}>
                  {cell(item) ?? '–'}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
