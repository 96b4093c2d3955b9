import { checkExactlyOne, checkText, DNS_LABEL, HTTP_URL, textFormat } from './formats';
import { GITHUB_COM, originOf } from './github';
import { Report, show } from './problem';
import { tagOf } from '../upstream';
import { PROXIED_PORT } from '../upstream/legacy';

const BUILT_IN_ROLES = ['admin', 'cluster-admin', 'edit', 'view'];

export const URL_PATH = textFormat('path', /^\/\S*$/, 'write it like /metrics');

const PROMETHEUS_DURATION = /^0$|^(?=.)(\d+y)?(\d+w)?(\d+d)?(\d+h)?(\d+m)?(\d+s)?(\d+ms)?$/;
export const SCRAPE_DURATION = textFormat('duration', PROMETHEUS_DURATION, 'write it like 30s or 1m');

/** For the name that a controller's Deployment and roles have. */
export function checkControllerName(name: string, report: Report): void {
  checkText(name, DNS_LABEL, ['name'], report);
  if (BUILT_IN_ROLES.includes(name)) {
    report(['name'], 'name-taken', `(${show(name)}) would overwrite a ClusterRole of Kubernetes`, 'set another name');
  }
}

/** For a name from which a Service is named. */
export function checkServiceName(name: string, report: Report): void {
  if (/^\d/.test(name)) report(['name'], 'invalid', `(${show(name)}) cannot name a Service`, 'start it with a letter');
}

export function checkOwnAccount(name: string, report: Report): void {
  if (name !== 'default') return;
  report([], 'service-account', '("default") would give its rights to every pod of the namespace', 'set another');
}

export function checkBudget(budget: object, report: Report): void {
  checkExactlyOne(budget, ['minAvailable', 'maxUnavailable'], report);
  for (const [key, value] of Object.entries(budget)) {
    if (typeof value === 'number' ? value >= 0 && value < 2 ** 31 : /^(100|\d\d?)%$/.test(value)) continue;
    const fix = 'give a number without quotes, or a share such as "50%"';
    report([key], 'invalid', `(${show(value)}) is not a number of pods`, fix);
  }
}

export function checkLeaderElection(isOn: boolean, replicas: number, report: Report): void {
  if (isOn || replicas <= 1) return;
  report([], 'rival-controllers', `(false) would have ${replicas} replicas all manage the same runners`, 'remove it');
}

export function checkLogLevel(level: string | undefined, report: Report): void {
  if (level === undefined || /^(debug|info|warn|error|-?\d\d?)$/.test(level)) return;
  report([], 'not-an-option', `(${show(level)}) is not an option`, 'use debug, info, warn or error');
}

export function checkEnterpriseServer(url: string | undefined, report: Report): void {
  checkText(url, HTTP_URL, [], report);
  if (url && HTTP_URL.test(url) && [GITHUB_COM, 'https://api.github.com'].includes(originOf(url))) {
    report([], 'github-url', `(${show(url)}) is not a GitHub Enterprise Server`, 'leave it out');
  }
}

/** For a program of the legacy controller. `ownPort` is where it takes requests. */
export function checkMetricsPort(
  { port, proxy }: { port: number; proxy: boolean },
  ownPort: number,
  report: Report,
): void {
  const ports = [ownPort, port, ...(proxy ? [PROXIED_PORT] : [])];
  if (new Set(ports).size === ports.length) return;
  const inner = proxy ? `, and ${PROXIED_PORT} for the proxy` : '';
  const message = `(${port}) or another port is used twice: the pod needs ${ownPort} too${inner}`;
  report([], 'port-taken', message, 'change one');
}

/** For the image of the scale-set controller, whose pools are labelled `version`. */
export function checkFloatingImage(image: string, version: string, report: Report): void {
  if (tagOf(image) !== 'latest' || image.includes('@')) return;
  const message = `(${show(image)}) would delete every pool at the next minor release`;
  report([], 'version-mismatch', message, `use the tag ${version}`);
}

/** For the addresses on which one process listens, by their dotted paths. */
export function checkListenAddresses(addresses: Record<string, string | undefined>, report: Report): void {
  const taken = new Map<number, string>();
  for (const [path, address] of Object.entries(addresses)) {
    if (address === undefined) continue;
    const port = portOf(address);
    if (!/^[\w.:[\]-]*:\d+$/.test(address) || port < 1 || port > 65535) {
      report(path.split('.'), 'invalid', `(${show(address)}) is not an address to listen on`, 'write it like ":8080"');
    } else if (taken.has(port)) {
      report(path.split('.'), 'port-taken', `uses port ${port}, as ${taken.get(port)} does`, 'use another');
    } else {
      taken.set(port, path);
    }
  }
}

export function portOf(address: string): number {
  return Number(address.slice(address.lastIndexOf(':') + 1));
}

export function checkLabelPrefixes(prefixes: string[] | undefined, report: Report): void {
  if (prefixes?.includes('')) report([], 'required', 'has an empty prefix, which matches every label', 'remove it');
}
