// What a person allows by pressing Approve.
import type { JSX } from 'preact';
import type { Grant, Helper } from '../../server/shapes.js';
import { dotted } from '../format.js';
import { Facts } from '../parts/values.js';

const ACCESS: Record<Grant['access'], [name: string, meaning: string]> = {
  read: ['Read access', 'it changes nothing'],
  edit: ['Edit access', 'it may change files'],
  full: ['Full access', 'it may run any command'],
  unenforced: ['Unenforced access', 'nothing limits what it does'],
};

function AccessName({ access }: Pick<Grant, 'access'>): JSX.Element {
  return (
    <span class={access === 'full' || access === 'unenforced' ? 'unlimited tone-held' : undefined}>
      {ACCESS[access][0]}
    </span>
  );
}

const endingOf = ({ applies, opens_pr }: Grant): string =>
  dotted(applies && 'applies its changes', opens_pr && 'opens a pull request');

function HelperName({ helper }: { helper: Helper }): JSX.Element {
  return (
    <>
      {helper.role} {helper.agent}: <AccessName access={helper.access} />
    </>
  );
}

function HelperFacts({ helper }: { helper: Helper }): JSX.Element {
  const { model, isolation, allowed } = helper;
  const rest = dotted(
    model && `model ${model}`,
    isolation && `${isolation} isolation`,
    allowed && `also allowed: ${allowed.join(', ')}`,
  );
  return (
    <p>
      <HelperName helper={helper} />
      {rest && ` · ${rest}`}
    </p>
  );
}

export function GrantFacts({ grant }: { grant: Grant }): JSX.Element {
  const code = (text?: string): JSX.Element | undefined => (text ? <code>{text}</code> : undefined);
  const ending = endingOf(grant);
  const facts = {
    Grants: (
      <>
        <AccessName access={grant.access} />: {ACCESS[grant.access][1]}
      </>
    ),
    'Also allowed': code(grant.allowed?.join('\n')),
    Model: grant.model ?? "The agent's default",
    Isolation: grant.isolation,
    'Other agents': grant.others && (
      <div>
        {grant.others.map((helper, index) => (
          <HelperFacts key={index} helper={helper} />
        ))}
      </div>
    ),
    Setup: code(grant.setup),
    Verify: code(grant.verify),
    'When done': ending && `It ${ending}`,
  };
  return (
    <section class="grant" aria-label="What you approve">
      <Facts of={facts} />
    </section>
  );
}

/** The commands come last, as a long one is cut off. */
export function GrantSummary({ grant }: { grant: Grant }): JSX.Element {
  const { access, model, isolation, setup, verify, allowed } = grant;
  const rest = dotted(
    endingOf(grant),
    model && `model ${model}`,
    isolation && `${isolation} isolation`,
    setup && `setup: ${setup}`,
    verify && `verify: ${verify}`,
    allowed && `also allowed: ${allowed.join(', ')}`,
  );
  return (
    <small class="grant-summary">
      <AccessName access={access} />
      {grant.others?.map((helper, index) => (
        <span key={index}>
          {' · '}
          <HelperName helper={helper} />
        </span>
      ))}
      {rest && ` · ${rest}`}
    </small>
  );
}
