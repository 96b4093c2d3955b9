import { HTTP_URL } from './formats';
import { Path, Report, show } from './problem';
import { holdsToken } from './tokens';
import { addressOf } from '../fleet/scope';

/** What a GitHub URL points at. Exactly one of `enterprise` and `organization` is set. */
export interface GitHubTarget {
  /** Scheme and host, such as `https://github.com`. */
  readonly serverUrl: string;
  /** The same as it was written, which may have `www.`. A scale set keeps that, since its listener's name hashes the URL. */
  readonly spelledServerUrl?: string;
  readonly enterprise?: string;
  /** The organization, or a repository's owner. */
  readonly organization?: string;
  readonly repository?: string;
}

const ACCOUNT = /^[a-z\d][\w-]{0,99}$/i;
const REPOSITORY = /^(?!\.\.?$)[\w.-]{1,100}$/;
const fits = (pattern: RegExp, name: string): boolean => pattern.test(name) || holdsToken(name);
const URL_FIX = 'write it as https://HOST/ORG, https://HOST/OWNER/REPO or https://HOST/enterprises/NAME';

/** Reads a URL as the controllers do, or reports why they could not use it. */
export function parseGitHubUrl(text: string, report: Report): GitHubTarget | undefined {
  const refuse = (reason: string, fix = URL_FIX): undefined =>
    void report([], 'github-url', `(${show(text)}) ${reason}`, fix);
  if (!HTTP_URL.test(text) || /[?#]/.test(text)) return refuse('is not a plain URL');

  // Split by hand: the URL class would resolve ".." and escape what it should refuse.
  const [, , , ...parts] = text.replace(/\/+$/, '').split('/');
  const { origin, hostname } = new URL(text);
  const server = { serverUrl: originOf(text), spelledServerUrl: origin };
  const [first, second] = parts;
  if (hostname === 'api.github.com') return refuse("is the address of GitHub's API", 'use https://github.com');
  if (!first) return refuse('names no organization, repository or enterprise');
  if (parts.length > 2) return refuse('has too long a path');
  if (!fits(ACCOUNT, first)) return refuse(`has ${show(first)}, which cannot be a GitHub account`);

  if (first.toLowerCase() === 'enterprises') {
    return second && fits(ACCOUNT, second) ? { ...server, enterprise: second } : refuse('names no valid enterprise');
  }
  if (second === undefined) return { ...server, organization: first };
  if (first === 'orgs' || first === 'organizations') return refuse("is a page of GitHub's site", `remove "/${first}"`);
  if (second.endsWith('.git')) return refuse('is a clone URL', 'remove ".git"');
  if (!fits(REPOSITORY, second)) return refuse(`has ${show(second)}, which cannot be a repository`);
  return { ...server, organization: first, repository: second };
}

export function urlOf({ serverUrl, enterprise, organization, repository }: GitHubTarget): string {
  return [serverUrl, enterprise && 'enterprises', enterprise, organization, repository].filter(Boolean).join('/');
}

export const GITHUB_COM = 'https://github.com';

/** The server of a valid URL, as a GitHubTarget has it. */
export function originOf(url: string | undefined): string {
  const { protocol, origin } = new URL(url ?? GITHUB_COM);
  return `${protocol}//${addressOf(origin)}`;
}

/** A runner that registers itself takes its labels as one list with commas. */
export function splitLabels(labels: (string | undefined)[] = []): string[] {
  return labels.flatMap((text) => text?.split(',').map((label) => label.trim()) ?? []).filter(Boolean);
}

/** For runners that register with `config.sh`, which takes their labels as one list with commas. */
export function checkRunnerLabels(labels: string[] | undefined, path: Path, report: Report): void {
  labels?.forEach((label, index) => {
    if (label && label === label.trim() && !label.includes(',')) return;
    const fix = 'give each label on its own, with no comma and no space around it';
    report([...path, index], 'runner-label', `(${show(label)}) would not reach GitHub as one label`, fix);
  });
}
