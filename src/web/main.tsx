import { render } from 'preact';

render(<h1>subagent-cli</h1>, document.body);
