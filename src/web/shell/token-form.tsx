import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../parts/button.js';
import { TextField } from '../parts/fields.js';
import { Form } from '../parts/form.js';
import { Notice } from '../parts/notice.js';
import { useCell } from '../state/cell.js';
import { offerToken, wasRefused } from '../state/token.js';

export function TokenForm(): JSX.Element {
  const [typed, setTyped] = useState('');
  return (
    <main class="gate panel">
      <Form onSubmit={() => offerToken(typed)}>
        <img src="icon.svg" alt="" width="36" height="36" />
        <h1>Open the dashboard</h1>
        <p class="muted">
          Paste the token or the address that <code>subagent-cli serve</code> printed.
        </p>
        {useCell(wasRefused) && (
          <Notice tone="failed" title="That token was not accepted">
            <p>Each start of the server makes a new one, unless SUBAGENT_TOKEN is set.</p>
          </Notice>
        )}
        <TextField label="Token" required isSecret value={typed} onChange={setTyped} />
        <Button kind="primary">Open</Button>
      </Form>
    </main>
  );
}
