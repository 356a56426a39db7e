import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { HooksReply, Scope } from '../../server/shapes.js';
import { change, Refused, read } from '../api/request.js';
import { saveQuery } from '../api/save-query.js';
import { useAction } from '../api/use-action.js';
import { type Resource, useResource } from '../api/use-resource.js';
import { dotted } from '../format.js';
import { ActionButton, Button } from '../parts/button.js';
import { confirmed } from '../parts/confirm.js';
import { Loaded, Trouble } from '../parts/notice.js';
import { Empty, Page, Panel } from '../parts/page.js';
import { HookDialog } from './hook-dialog.js';
import { draftOf, KINDS, type TypedHook } from './hook-draft.js';

const TITLES: Record<Scope, string> = { user: 'Your hooks', project: "The project's hooks" };
const CHANGED = {
  error: 'changed',
  detail: 'That hook has changed in the config meanwhile',
  action: 'Look at it again',
};

export function HooksPage(): JSX.Element {
  const hooks = useResource<HooksReply>('hooks');
  return (
    <Page title="Hooks" lead="A command, a URL or a Telegram message when a task starts, ends or waits for you.">
      <Loaded from={hooks}>
        {({ project }) => (
          <>
            <HookList scope="user" hooks={hooks} />
            {project && <HookList scope="project" hooks={hooks} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function HookList({ scope, hooks }: { scope: Scope; hooks: Resource<HooksReply> }): JSX.Element {
  const [editing, setEditing] = useState<{ hook?: TypedHook }>();
  const [action, shown] = [useAction(), hooks.data?.[scope] ?? []];
  /** PUT takes the whole list, so it is read anew: an edit of another hook is then no conflict. */
  const replace = async (old: TypedHook | undefined, ...fresh: TypedHook[]): Promise<void> => {
    const all = await read<HooksReply>('hooks');
    hooks.update(() => all);
    const list = all[scope] ?? [];
    const isOld = (hook?: TypedHook): boolean => JSON.stringify(hook) === JSON.stringify(old);
    // Two may differ in their masked values alone, so its place is tried first.
    const index = !old ? list.length : isOld(list[shown.indexOf(old)]) ? shown.indexOf(old) : list.findIndex(isOld);
    if (index === -1) throw new Refused(CHANGED);
    const path = `hooks?${saveQuery(scope, all.versions[scope])}`;
    const saved = await change<HooksReply>('PUT', path, list.toSpliced(index, 1, ...fresh));
    hooks.update(() => saved);
  };
  return (
    <Panel title={TITLES[scope]} tools={<Button onClick={() => setEditing({})}>Add a hook</Button>}>
      <Trouble of={action.refusal} />
      {shown.length === 0 && (
        <Empty title="No hooks">Add one for failed and held tasks, and you can leave this page.</Empty>
      )}
      <ul class="rows">
        {shown.map((hook, index) => {
          const { kind, on, agent, run, url, chat_id } = draftOf(hook);
          const target = run || url || `chat ${chat_id}`;
          const question = { title: 'Remove this hook?', text: target, verb: 'Remove' };
          return (
            <li key={index} class="hook">
              <span class="status tone-queued">{KINDS[kind]}</span>
              <div class="page-title">
                <span class="code text">{target}</span>
                <small>{dotted(`On ${on.join(', ')}`, agent && `only for ${agent}`)}</small>
              </div>
              <div class="cluster">
                <Button label={`Edit ${target}`} onClick={() => setEditing({ hook })}>
                  Edit
                </Button>
                <ActionButton
                  kind="quiet"
                  label={`Remove ${target}`}
                  action={action}
                  work={async () => (await confirmed(question)) && replace(hook)}
                >
                  Remove
                </ActionButton>
              </div>
            </li>
          );
        })}
      </ul>
      {editing && (
        <HookDialog
          hook={editing.hook}
          onSave={(hook) => replace(editing.hook, hook)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Panel>
  );
}
