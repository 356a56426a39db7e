import { cases } from './cases.mjs';

await cases[process.argv[2]]();
console.log('passed');
