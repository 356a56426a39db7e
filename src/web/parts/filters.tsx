import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { AgentReply } from '../../api/replies.js';
import { useHealth } from '../api/health.js';
import { useResource } from '../api/use-resource.js';
import { folderName } from '../format.js';
import { changeQuery, useRoute } from '../state/route.js';
import { type Choice, SelectField, TextField } from './fields.js';

import { STATUS_NAMES } from './status.js';

const TYPING_MS = 150;

/** A choice that lives in the address, so that it survives a reload. */
export function QuerySelect({ name, label, choices }: { name: string; label: string; choices: Choice[] }): JSX.Element {
  const value = useRoute().query[name] ?? '';
  return <SelectField isBare {...{ label, choices, value }} onChange={(chosen) => changeQuery({ [name]: chosen })} />;
}

export function StatusFilter(): JSX.Element {
  return <QuerySelect name="status" label="Status" choices={[['', 'Any status'], ...Object.entries(STATUS_NAMES)]} />;
}

export function Filters({ subject, children }: { subject: string; children?: ComponentChildren }): JSX.Element {
  const { q = '' } = useRoute().query;
  const [typed, setTyped] = useState(q);
  const health = useHealth();
  // The server asks each CLI for its version, which can wait until the tasks are read.
  const agents = useResource<AgentReply[]>(health && !health.loading ? 'agents' : undefined).data ?? [];
  useEffect(() => setTyped(q), [q]);
  useEffect(() => {
    const timer = setTimeout(() => typed !== q && changeQuery({ q: typed }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const folders = health?.projects.map(({ project }) => project).filter(Boolean) ?? [];
  const projects = folders.map((folder): Choice => {
    const isUnique = folders.filter((other) => folderName(other) === folderName(folder)).length === 1;
    return [folder, isUnique ? folderName(folder) : folder];
  });
  const installed = agents.filter((agent) => agent.installed).map(({ name }) => name);
  return (
    <search class="filters">
      <TextField
        isBare
        label={`Search ${subject}`}
        placeholder={`Search ${subject}…`}
        value={typed}
        onChange={setTyped}
      />
      {children}
      <QuerySelect name="project" label="Project" choices={[['', 'All projects'], ...projects]} />
      <QuerySelect name="agent" label="Agent" choices={[['', 'All agents'], ...installed]} />
    </search>
  );
}
