import { render } from 'preact';
import { App } from './shell/app.js';
import { followAddress } from './state/route.js';
import { followTheme } from './state/theme.js';

followTheme();
followAddress();
render(<App />, document.body);
