import { asRange, covers, subtract } from './cidr';
import { Emitter } from './emitter';
import { NetworkDestination } from './pool-settings';
import { getOrAdd } from '../../manifests/values';

type Labels = Record<string, string>;

export const NAMESPACE_NAME = 'kubernetes.io/metadata.name';
const NAT64 = '64:ff9b::';
/** An IPv6-only cluster reaches GitHub here. */
const THROUGH_NAT64 = `${NAT64}/96`;
/** Outside `2000::/3` lie IPv6's private and link-local ranges. */
const INTERNET = ['0.0.0.0/0', '2000::/3'];
/** By the user's own private ranges, which most pools share. */
const INTERNET_PEERS = new Map<string, object[]>();

const PRIVATE_RANGES = [
  ...['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'],
  // Link-local, where most clouds have their metadata server; then Azure's and Oracle's own.
  ...['169.254.0.0/16', '168.63.129.16/32', '192.0.0.0/24'],
  // Never on the internet, and so given to pods and Services where the others run out.
  ...['100.64.0.0/10', '198.18.0.0/15', '240.0.0.0/4'],
];

const onBothProtocols = (port: number): object[] => ['UDP', 'TCP'].map((protocol) => ({ port, protocol }));

const DNS = [
  // The resolver may be a pod, a cache at a link-local address of the node, or the cloud's own.
  { ports: onBothProtocols(53) },
  { to: [{ namespaceSelector: { matchLabels: { [NAMESPACE_NAME]: 'openshift-dns' } } }], ports: onBothProtocols(5353) },
];

export interface Isolation {
  readonly name: string;
  readonly selector: Labels;
  /** The pods of the same namespace with which these may talk both ways. */
  readonly partners?: Labels;
  readonly destinations: NetworkDestination[];
  readonly privateRanges?: string[];
}

export function addNetworkPolicy(emitter: Emitter, id: string, isolation: Isolation): void {
  const { name, selector, partners, destinations, privateRanges = [] } = isolation;
  const peers = partners && [{ podSelector: { matchLabels: partners } }];
  const internet = getOrAdd(INTERNET_PEERS, privateRanges.join(), () =>
    internetWithout([...PRIVATE_RANGES, ...privateRanges.map(asRange)]),
  );
  const spec = {
    podSelector: { matchLabels: selector },
    policyTypes: ['Ingress', 'Egress'],
    ingress: peers && [{ from: peers }],
    // A rule with an empty list of peers would allow them all.
    egress: [
      ...DNS,
      ...[internet, peers ?? []].filter((to) => to.length).map((to) => ({ to })),
      ...destinations.map(ruleFor),
    ],
  };
  emitter.add(id, 'networking.k8s.io/v1/NetworkPolicy', name, { spec });
}

/**
 * Lists what is left between the closed ranges. On EKS's own plugin, an `except` closes its range to every rule, DNS
 * included, and up to its agent 1.2.3 a rule that opens one port there opens them all.
 */
function internetWithout(closed: string[]): object[] {
  const blocks: object[] = INTERNET.flatMap((whole) => subtract(whole, closed)).map((cidr) => ({ cidr }));
  // No resolver is reached through NAT64, so the shorter form will do there.
  const translated = closed.filter((range) => covers('0.0.0.0/0', range)).map(throughNat64);
  const closedThere = [...new Set([...translated, ...closed])];
  if (!closedThere.some((range) => covers(range, THROUGH_NAT64))) {
    blocks.push({ cidr: THROUGH_NAT64, except: closedThere.filter((range) => covers(THROUGH_NAT64, range)) });
  }
  return blocks.map((ipBlock) => ({ ipBlock }));
}

function throughNat64(range: string): string {
  const [address, prefix] = range.split('/');
  return `${new URL(`http://[${NAT64}${address}]`).hostname.slice(1, -1)}/${96 + Number(prefix)}`;
}

function ruleFor({ cidr, namespace, podLabels, ports, protocol }: NetworkDestination): object {
  const pods = {
    namespaceSelector: namespace && { matchLabels: { [NAMESPACE_NAME]: namespace } },
    podSelector: podLabels && { matchLabels: podLabels },
  };
  return {
    to: [cidr ? { ipBlock: { cidr: asRange(cidr) } } : pods],
    ports: ports?.map((port) => ({ port, protocol: protocol ?? 'TCP' })) ?? (protocol && [{ protocol }]),
  };
}
