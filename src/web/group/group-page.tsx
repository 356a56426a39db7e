import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Listing, useRows } from '../api/use-rows.js';
import { counted, dotted } from '../format.js';
import { Loaded, Trouble, Warnings } from '../parts/notice.js';
import { Page } from '../parts/page.js';
import { Counts } from '../parts/status.js';
import { costOf } from '../parts/values.js';
import type { Route } from '../state/route.js';
import { Answer } from '../task/answer.js';
import { canResume, hasUnapplied } from '../task/commands.js';
import { FollowUp } from '../task/follow-up.js';
import { Landing } from '../task/landing.js';
import { useControls } from '../task/use-controls.js';
import { Crumbs } from '../tasks/crumbs.js';
import { GraphPanel, MOST_NODES } from './graph-panel.js';
import { Members } from './members.js';
import { groupTitleOf } from './title.js';
import { SMALL_GROUP, useOverview } from './use-group.js';

export function GroupPage({ id, query }: Route): JSX.Element {
  const [limit, setLimit] = useState(SMALL_GROUP);
  return (
    <Loaded from={useRows({ group: id }, limit)}>
      {(listing) =>
        listing.total > 0 ? (
          <GroupView id={id} listing={listing} status={query.status} onDraw={() => setLimit(MOST_NODES)} />
        ) : (
          <Page title="There is no such group" lead="Its tasks may have been cleaned away." />
        )
      }
    </Loaded>
  );
}

interface ViewProps {
  id: string;
  listing: Listing;
  status?: string;
  onDraw(): void;
}

function GroupView({ id, listing, status, onDraw }: ViewProps): JSX.Element {
  const { rows, total } = listing;
  const overview = useOverview(id, listing);
  const { running, queued, held, failed, cancelled, skipped, completed } = overview.counts;
  const isTeam = rows.some(({ member }) => member);
  const offers = {
    // The one that the others wait behind may be beyond this page.
    approve: rows.some(({ held_for }) => held_for === 'approval'),
    resume: rows.some(canResume) || (!isTeam && !!(failed || cancelled || skipped)),
    apply:
      // What is yet to land may be beyond this page.
      rows.some((row) => (total > rows.length ? row.has_worktree : hasUnapplied(row))) &&
      (isTeam ? overview.status === 'completed' : completed === total),
    cancel: !!(running || queued || held),
  };
  const { buttons, outcome } = useControls(id, offers, true);
  const lead = (
    <>
      <Counts counts={overview.counts} />
      {dotted(counted(total, 'task'), costOf(overview.usage))}
    </>
  );
  return (
    <Page
      title={groupTitleOf(id, rows)}
      above={<Crumbs project={rows[0]?.project ?? ''} />}
      lead={lead}
      tools={buttons}
    >
      {outcome}
      {overview.applied || overview.conflicts ? (
        <Landing reply={overview} />
      ) : (
        overview.error && <Trouble of={overview} />
      )}
      {!overview.applied && <Warnings of={overview.warnings} />}
      {overview.status && <Answer of={{ ...overview, status: overview.status }} />}
      <GraphPanel {...listing} onDraw={onDraw} />
      <Members id={id} status={status} />
      {isTeam && <FollowUp id={id} />}
    </Page>
  );
}
