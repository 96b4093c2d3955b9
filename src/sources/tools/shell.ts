import { bundled } from '../../bundled';
import { countLineFeeds } from '../../manifests/split';

/** A command of a script, with the variables filled in that the script sets once. Others stay as `${NAME}`. */
export interface ShellCommand {
  /** Nothing, if the command does more than list words. */
  readonly words?: string[];
  readonly text: string;
  readonly line: number;
}

const ASSIGNMENT = /^[ \t]*(?:(?:export|readonly|local|declare(?: -\w+)?) +)?([A-Za-z_]\w*)(\+?=)(.*)/gm;
const SET_OTHERWISE = /\b(?:for|read(?: +-\w+(?: +"[^"\n]{0,200}")?){0,9}) +([A-Za-z_]\w*)|[);] *([A-Za-z_]\w*)=/g;
const ENDS_COMMAND = [';', '&&', '||', '|', '>', '>>', '>&'];

/** No real command is this long. Variables that refer to each other could otherwise double a text at each step. */
const LONGEST_TEXT = 20_000;

/** Joins each line that ends with a backslash to the next, and keeps the numbers of the others. */
export function withoutContinuations(script: string): string {
  return script
    .replaceAll('\r\n', '\n')
    .replace(/^(?:.*\\\n)+.*/gm, (lines) => lines.replaceAll('\\\n', ' ') + '\n'.repeat(countLineFeeds(lines)));
}

/** The commands that start with a pattern. This follows no control flow. */
export function commandsIn(script: string, start: RegExp): ShellCommand[] {
  const text = withoutContinuations(script);
  const variables = variablesIn(text);
  return text.split('\n').flatMap((line, index) => {
    const [, lead] = /^(\s*(?:(?:if|!|then|do|sudo|time|microk8s) +){0,5})/.exec(line)!;
    const rest = line.slice(lead.length);
    return start.test(rest) ? { words: wordsOf(rest, variables), text: rest, line: index + 1 } : [];
  });
}

function variablesIn(script: string): Map<string, string | undefined> {
  const variables = new Map<string, string | undefined>();
  for (const [, looped, chosen] of script.matchAll(SET_OTHERWISE)) variables.set(looped ?? chosen, undefined);
  const assignments = [...script.matchAll(ASSIGNMENT)];
  const seen = new Set<string>();
  for (const [whole, name, operator] of assignments) {
    // An indented one may depend on a condition.
    if (seen.has(name) || operator !== '=' || /^\s/.test(whole)) variables.set(name, undefined);
    seen.add(name);
  }
  for (const [, name, , value] of assignments) {
    if (variables.has(name)) continue;
    const words = /\$\(|`/.test(value) ? undefined : wordsOf(value, variables);
    variables.set(name, words?.length === 1 ? words[0] : undefined);
  }
  return variables;
}

function wordsOf(text: string, variables: Map<string, string | undefined>): string[] | undefined {
  // With `${NAME:-default}`, whoever runs the script may give another value.
  const valueOf = (name: string): string =>
    variables.get(name) ?? `\${${/^[A-Za-z]\w*/.exec(name)?.[0] ?? 'ARGUMENT'}}`;
  if (text.length > LONGEST_TEXT) return undefined;
  try {
    const parts = bundled('shell-quote').parse(text, valueOf);
    const end = parts.findIndex((part) => typeof part !== 'string');
    const next = parts[end] as { op?: string } | undefined;
    if (next?.op && !ENDS_COMMAND.includes(next.op)) return undefined;
    const words = (next ? parts.slice(0, end) : parts) as string[];
    // The number of a redirected stream is no word.
    if (next?.op?.startsWith('>') && /^[12]$/.test(words.at(-1)!)) words.pop();
    return words.join().length > LONGEST_TEXT ? undefined : words;
  } catch {
    return undefined;
  }
}
