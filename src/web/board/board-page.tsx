import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EntryReply } from '../../server/shapes.js';
import { useStream } from '../api/stream.js';
import { useResource } from '../api/use-resource.js';
import { useRows } from '../api/use-rows.js';
import { Button } from '../parts/button.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Page } from '../parts/page.js';
import { EntryDialog } from './entry-dialog.js';
import { EntryPanel } from './entry-panel.js';

const HELD_ROWS = 1000;

export function BoardPage(): JSX.Element {
  const board = useResource<EntryReply[]>('board');
  const held = useRows({ status: 'held' }, HELD_ROWS).data?.rows ?? [];
  const [editing, setEditing] = useState<{ reply?: EntryReply }>();
  useStream('board', board.reload);
  return (
    <Page
      title="Board"
      lead="Standing work, from a folder, from GitHub issues or on a schedule."
      tools={<Button onClick={() => setEditing({})}>New entry</Button>}
    >
      <Loaded from={board}>
        {(entries) =>
          entries.length > 0 ? (
            entries.map((reply) => (
              <EntryPanel
                key={reply.name}
                reply={reply}
                held={held}
                onEdit={() => setEditing({ reply })}
                onChanged={board.reload}
              />
            ))
          ) : (
            <Empty title="Nothing is on the board">
              Make an entry with a folder. Each Markdown file that you drop in its <code>todo</code> becomes a task.
            </Empty>
          )
        }
      </Loaded>
      {editing && (
        <EntryDialog
          reply={editing.reply}
          taken={board.data?.map(({ name }) => name) ?? []}
          onSaved={board.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Page>
  );
}
