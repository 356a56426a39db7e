// These guess at what a command did, for reports. No permission depends on them.

const ONLY_READS =
  /^(cat|cd|diff|echo|file|find|grep|head|ls|nl|printf|pwd|rg|sort|stat|tail|test|tree|wc|which|sed(?!.*\s-[a-zA-Z]*i)|git\s+(blame|diff|grep|log|ls-files|show|status))(\s|$)/;
const REDIRECT = />{1,2}\s*(?!&|\/dev\/)("[^"]+"|'[^']+'|[^\s;&|>]+)/g;
const MAX_COMMAND_CHARS = 20_000;

/** The parts of a shell command that may name a file that it changed. */
export function writingParts(command: string): string[] {
  return command
    .slice(0, MAX_COMMAND_CHARS)
    .split(/&&|\|\||[;|\n]/)
    .map((part) => part.trim())
    .flatMap((part) => (ONLY_READS.test(part) ? (part.match(REDIRECT) ?? []) : [part]))
    .filter((part) => part !== '');
}

/** What names the place where one of `writingParts` puts a file, and not just a program that it runs. */
export function savingParts(part: string): string[] {
  return /^(cp|mv|tee|touch)\s/.test(part) ? [part] : (part.match(REDIRECT) ?? []);
}

/** Whether the point of a command is to write a file, as with `cat > file`. */
export function isFileWrite(command: string): boolean {
  const [line = ''] = command.slice(0, MAX_COMMAND_CHARS).split('\n');
  const savesOutput = line.search(REDIRECT) !== -1 || /\|\s*tee\s/.test(line);
  return /^(touch|tee|sed -i)\s/.test(line) || (/^(cat|echo|printf)\s/.test(line) && savesOutput);
}

export function mentionsPath(text: string, path: string): boolean {
  const isBoundary = (character = ' '): boolean => /[\s'"`=<>(),\\]/.test(character);
  for (let at = text.indexOf(path); at !== -1; at = text.indexOf(path, at + 1)) {
    const start = text.slice(at - 2, at) === './' ? at - 2 : at;
    if (isBoundary(text[start - 1]) && isBoundary(text[at + path.length])) return true;
  }
  return false;
}
