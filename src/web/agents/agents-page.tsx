import type { JSX } from 'preact';
import type { AgentReply } from '../../api/replies.js';
import type { Credential } from '../../server/shapes.js';
import { useResource } from '../api/use-resource.js';
import { Loaded, Trouble } from '../parts/notice.js';
import { Page, Panel } from '../parts/page.js';
import { StatusBadge } from '../parts/status.js';
import { Facts } from '../parts/values.js';

export function AgentsPage(): JSX.Element {
  const [agents, credentials] = [useResource<AgentReply[]>('agents'), useResource<Credential[]>('credentials')];
  return (
    <Page title="Agents" lead="The CLIs and profiles that this server can hand work to.">
      <Loaded from={agents}>
        {(all) => (
          <div class="cards">
            {all
              .toSorted((a, b) => Number(b.installed) - Number(a.installed))
              .map((agent) => (
                <Agent key={agent.name} agent={agent} />
              ))}
          </div>
        )}
      </Loaded>
      <Panel title="Credentials" tools={<small>In the server's environment. Values are never shown.</small>}>
        <Loaded from={credentials}>
          {(all) => (
            <ul class="credentials">
              {all.map(({ name, set }) => (
                <li key={name}>
                  <Presence isThere={set} label={set ? 'Set' : 'Not set'} />
                  <span class="code text">{name}</span>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}

function Presence({ isThere, label }: { isThere: boolean; label: string }): JSX.Element {
  return <StatusBadge status={isThere ? 'completed' : 'skipped'} label={label} />;
}

function Agent({ agent }: { agent: AgentReply }): JSX.Element {
  const { name, installed, version, tested_version, install, login } = agent;
  const facts = {
    About: agent.description,
    Extends: agent.extends,
    Version: version,
    'Tested with': version !== tested_version && tested_version,
    Credential: installed && (agent.credential_source ?? 'None seen'),
    Install: install && <code>{install}</code>,
    'Log in': login?.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part)),
  };
  return (
    <Panel title={name} tools={<Presence isThere={installed} label={installed ? 'Installed' : 'Not installed'} />}>
      {agent.error && <Trouble of={agent} />}
      <Facts of={facts} />
    </Panel>
  );
}
