import type { JSX } from 'preact';
import type { Row } from '../../server/shapes.js';
import { useAction } from '../api/use-action.js';
import { ActionButton } from '../parts/button.js';
import { Trouble } from '../parts/notice.js';
import { command } from '../task/commands.js';
import { GrantSummary } from '../task/grant.js';
import { titleOf } from '../tasks/wording.js';

/** One task of the card with this title. Those of a group are approved one by one, as each grants its own. */
export function Approval({ row, title }: { row: Row; title: string }): JSX.Element {
  const action = useAction();
  const member = row.group && (row.name ?? row.agent ?? titleOf(row));
  return (
    <div class="approval">
      {member && <span>{member}</span>}
      {row.grant && <GrantSummary grant={row.grant} />}
      <ActionButton
        action={action}
        label={`Approve ${member ? `${member} of ${title}` : title}`}
        work={() => command(row.key, 'approve')}
      >
        Approve
      </ActionButton>
      <Trouble of={action.refusal} />
    </div>
  );
}
