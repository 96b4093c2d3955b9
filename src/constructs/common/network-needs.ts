import { isIP } from 'node:net';
import { checkCidr } from './cidr';
import { PodTemplate } from './pod-template';
import { NetworkDestination, NetworkIsolation } from './pool-settings';
import { ProxyConfig } from '../../apis/scale-set';
import { checkLabels, checkText, DNS_LABEL, keysSet } from '../../rules/formats';
import { Report, show, within } from '../../rules/problem';
import { holdsToken } from '../../rules/tokens';
import { allContainers } from '../../upstream';

const LISTS = ['apiServer', 'githubServer', 'proxy', 'registryMirrors', 'cloudIdentity', 'allow'] as const;

const GITHUB_CLOUD = /^((www\.)?github\.com|.+\.ghe\.com)$/;
const INTERNAL_NAME = /^[^.]+$|\.(svc|local|internal|lan|corp)\.?$/;
/** Labels and annotations that ask for credentials from a link-local address. */
const LOCAL_IDENTITIES = ['iam.gke.io/gcp-service-account', 'iam.amazonaws.com/role', 'aadpodidbinding'];

/** Most network plugins judge a connection after a Service's address is translated, and EKS's own before. */
const API_SERVER_ADDRESSES = 'both the address and the endpoints of the Service "kubernetes"';

/** What shows where a pool's pods have to connect. */
export interface NetworkUse {
  readonly serverUrl: string;
  readonly proxy?: ProxyConfig;
  readonly registryMirrors?: string[];
  readonly pods: PodTemplate[];
  readonly accountAnnotations?: Record<string, string>;
  /** Why the pods call the API server, if they do. */
  readonly callsApiServer?: string;
}

export function checkIsolation(isolation: NetworkIsolation, report: Report): void {
  for (const list of LISTS) {
    isolation[list]?.forEach((one, index) => checkDestination(one, within(report, list, index)));
  }
  isolation.privateRanges?.forEach((range, index) => checkCidr(range, within(report, 'privateRanges', index)));
  const [unused] = keysSet(isolation).filter((key) => key !== 'enabled');
  if (isolation.enabled === false && unused) {
    report([unused], 'no-effect', 'does nothing while enabled is false', 'remove one of them');
  }
}

function checkDestination({ cidr, namespace, podLabels }: NetworkDestination, report: Report): void {
  if (cidr !== undefined && !holdsToken(cidr)) checkCidr(cidr, within(report, 'cidr'));
  checkText(namespace, DNS_LABEL, ['namespace'], report);
  checkLabels(podLabels, ['podLabels'], report);
  if (podLabels && !Object.keys(podLabels).length) {
    report(['podLabels'], 'required', 'is empty', 'leave it out, and set namespace, for all pods there');
  }
  const namesPods = namespace !== undefined || podLabels !== undefined;
  if (cidr !== undefined && namesPods) {
    report([], 'conflict', 'names both addresses and pods', 'give each its own entry');
  }
  if (cidr === undefined && !namesPods) report([], 'required', 'names nothing', 'set cidr, namespace or podLabels');
}

/** All that the pods may reach besides DNS and the internet. Reports what they need and only the user can know. */
export function destinationsOf(isolation: NetworkIsolation, use: NetworkUse, report: Report): NetworkDestination[] {
  const ask = (list: (typeof LISTS)[number], why: string, what: string): void => {
    const fix = `list ${what}, as in [{ cidr: "10.0.0.8", ports: [443] }], or give [] if that is public`;
    if (!isolation[list]) report([list], 'cut-off', `is missing, and ${why}`, fix, 'the pool could be cut off');
  };
  const fromUrls = (
    list: (typeof LISTS)[number],
    urls: string[],
    mayBePrivate: (host: string) => boolean,
  ): NetworkDestination[] =>
    [...new Set(urls.map(endpointOf))].flatMap((endpoint) => {
      const [host, port] = endpoint.split(' ');
      if (isIP(host)) return { cidr: host, ports: [Number(port)] };
      if (mayBePrivate(host)) ask(list, `a policy cannot name the host ${show(host)}`, 'its addresses or its pods');
      return [];
    });

  if (use.callsApiServer) ask('apiServer', use.callsApiServer, API_SERVER_ADDRESSES);
  const marks = use.pods.flatMap(({ metadata }) => [metadata?.labels, metadata?.annotations]);
  const identity = LOCAL_IDENTITIES.find((key) => [use.accountAnnotations, ...marks].some((all) => all?.[key]));
  if (identity) ask('cloudIdentity', `${identity} gets credentials from the node`, "the metadata server's address");
  return [
    ...fromUrls('githubServer', [use.serverUrl], (host) => !GITHUB_CLOUD.test(host)),
    ...fromUrls('proxy', proxiesOf(use), () => true),
    ...fromUrls('registryMirrors', use.registryMirrors ?? [], (host) => INTERNAL_NAME.test(host)),
    ...LISTS.flatMap((list) => isolation[list] ?? []),
  ];
}

/** A URL's host and port, with a space between them. Proxy variables often have no scheme. */
function endpointOf(text: string): string {
  const url = text.includes('://') ? text : `http://${text}`;
  if (!URL.canParse(url)) return 'unknown';
  const { hostname, port, protocol } = new URL(url);
  return `${hostname.replace(/^\[|\]$/g, '')} ${port || (protocol === 'https:' ? 443 : 80)}`;
}

function proxiesOf({ proxy, pods }: NetworkUse): string[] {
  if (proxy) return [proxy.http?.url, proxy.https?.url].flatMap((url) => url ?? []);
  return pods
    .flatMap(({ spec }) => allContainers(spec))
    .flatMap(({ env = [] }) => env.filter(({ name }) => /^(https?|all)_proxy$/i.test(name)))
    .flatMap(({ value, valueFrom }) => (valueFrom ? 'unknown' : value || []));
}
