import { isIPv6 } from 'node:net';
import { getOrAdd } from '../../src/manifests/values';
import { selects } from '../../src/upstream';

/** An address outside the cluster has only `ip`. */
export interface Endpoint {
  namespace?: string;
  labels?: Record<string, string>;
  ip?: string;
  /** The Service through which it is called. */
  service?: { ip: string; port: number; selector?: Record<string, string> };
}

/** Whether the rules of a pod's policies, in one direction, let it talk with `other`. */
type Plugin = (rules: Rule[], home: string, other: Endpoint, port: number, protocol: string) => boolean;

interface Rule {
  peers: any[];
  ports: any[];
}

const BITS = new Map<string, string>();

/** An address in binary. A policy has a hundred ranges, and EKS's rules compare each with every other. */
function bitsOf(ip: string) {
  return getOrAdd(BITS, ip, () => {
    if (!isIPv6(ip)) return ip.replace(/(\d+)\.?/g, (_, part) => Number(part).toString(2).padStart(8, '0'));
    const halves = new URL(`http://[${ip}]`).hostname.slice(1, -1).split('::');
    const [head, tail = []] = halves.map((half) => half.split(':').filter(Boolean));
    const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
    return groups.map((group) => parseInt(group, 16).toString(2).padStart(16, '0')).join('');
  });
}

function isIn(cidr: string, ip: string) {
  const [address, prefix] = cidr.split('/');
  const [range, bits] = [bitsOf(address), bitsOf(ip)];
  return range.length === bits.length && bits.startsWith(range.slice(0, Number(prefix)));
}

function selectsPod({ namespaceSelector, podSelector = {} }, home: string, { namespace, labels }: Endpoint) {
  if (!namespace) return false;
  const isThere = namespaceSelector
    ? selects(namespaceSelector, { 'kubernetes.io/metadata.name': namespace })
    : namespace === home;
  return isThere && selects(podSelector, labels);
}

const hasPort = (ports: any[], port: number, protocol: string) =>
  !ports.length || ports.some((one) => (one.port ?? port) === port && (one.protocol ?? 'TCP') === protocol);

/** As Kubernetes specifies policies. A Service's address has been translated by then. */
const specified: Plugin = (rules, home, other, port, protocol) => {
  const isPeer = (peer) =>
    peer.ipBlock
      ? !!other.ip && isIn(peer.ipBlock.cidr, other.ip) && !peer.ipBlock.except?.some((range) => isIn(range, other.ip!))
      : selectsPod(peer, home, other);
  return rules.some(({ peers, ports }) => (!peers.length || peers.some(isPeer)) && hasPort(ports, port, protocol));
};

/** What EKS makes of a peer before its agent sees it. No ports means all. */
export interface Block {
  cidr: string;
  except?: string[];
  ports: any[];
}

/** The ports that are open in each range. An empty list opens none, and `ALL` among them opens all. */
export type Table = Map<string, any[]>;

export const ALL = { all: true };
const prefixOf = (cidr: string) => Number(cidr.split('/')[1]);
const startOf = (cidr: string) => cidr.split('/')[0];
const widestFirst = (blocks: Block[]) => [...blocks].sort((a, b) => prefixOf(a.cidr) - prefixOf(b.cidr));
const ownPorts = ({ ports }: Block) => (ports.length ? ports : [ALL]);

/**
 * aws-network-policy-agent from 1.2.4 on. A range takes the ports of the wider ones that do not except its start, and an
 * excepted range that no rule names is closed on every port, whatever other rules allow there.
 */
export function agentTable(blocks: Block[]): Table {
  const entries = new Map<string, Required<Block>>();
  for (const block of widestFirst(blocks)) {
    const [same, start] = [entries.get(block.cidr), startOf(block.cidr)];
    const wider = [...entries.values()].filter(
      ({ cidr, except }) => isIn(cidr, start) && !except.some((range) => isIn(range, start)),
    );
    entries.set(block.cidr, {
      cidr: block.cidr,
      except: [...(block.except ?? []), ...(same?.except ?? [])],
      ports: [...ownPorts(block), ...(same ? [same] : wider).flatMap(({ ports }) => ports)],
    });
  }
  return new Map([
    ...blocks.flatMap(({ except = [] }) => except.map((range): [string, any[]] => [range, []])),
    ...[...entries].map(([cidr, { ports }]): [string, any[]] => [cidr, ports]),
  ]);
}

/**
 * The agent up to 1.2.3. A range takes the ports of all wider ones, even those that except it. So with `0.0.0.0/0` open,
 * every range that a rule names is open on every port, those of IPv6 too.
 */
export function olderAgentTable(blocks: Block[]): Table {
  const [table, named]: Table[] = [new Map(), new Map()];
  for (const block of widestFirst(blocks)) {
    const wider = [...named].filter(([cidr]) => !prefixOf(cidr) || isIn(cidr, startOf(block.cidr)));
    named.set(block.cidr, [...ownPorts(block), ...wider.flatMap(([, ports]) => ports)]);
    table.set(block.cidr, named.get(block.cidr)!);
    for (const range of block.except ?? []) table.set(range, []);
  }
  return table;
}

/** The longest prefix decides alone. */
export function isOpen(table: Table, ip: string, port: number, protocol: string) {
  const [longest] = [...table.keys()].filter((cidr) => isIn(cidr, ip)).sort((a, b) => prefixOf(b) - prefixOf(a));
  return (table.get(longest) ?? []).some((one) => one === ALL || hasPort([one], port, protocol));
}

/**
 * EKS's own plugin judges the address that was called, before a Service's is translated. A peer that selects pods stands
 * for their addresses, and for those of the Services whose own selector it matches.
 */
const onEks =
  (tableOf: (blocks: Block[]) => Table): Plugin =>
  (rules, home, other, port, protocol) => {
    const { service } = other;
    const called = service ?? { ip: other.ip ?? '10.255.0.1', port };
    const labels = service ? service.selector : other.labels;
    const host = `${called.ip}/${isIPv6(called.ip) ? 128 : 32}`;
    const blocks = rules.flatMap(({ peers, ports }): Block[] => {
      if (!peers.length) return ['0.0.0.0/0', '::/0'].map((cidr) => ({ cidr, ports }));
      return peers.flatMap((peer) => {
        if (peer.ipBlock) return { ...peer.ipBlock, ports };
        const asCalled = ports.map((one) => (one.port === port ? { ...one, port: called.port } : one));
        return selectsPod(peer, home, { ...other, labels }) ? { cidr: host, ports: asCalled } : [];
      });
    });
    return isOpen(tableOf(blocks), called.ip, called.port, protocol);
  };

export const PLUGINS = {
  Kubernetes: specified,
  EKS: onEks(agentTable),
  'EKS with an older agent': onEks(olderAgentTable),
};

/** Whether the NetworkPolicies among `objects` let a connection through. */
export function connects(
  objects: any[],
  from: Endpoint,
  to: Endpoint,
  port: number,
  protocol = 'TCP',
  plugin = specified,
) {
  const lets = (pod: Endpoint, type: string, side: string, other: Endpoint) => {
    const policies = objects.filter(
      ({ kind, metadata, spec }) =>
        kind === 'NetworkPolicy' &&
        metadata.namespace === pod.namespace &&
        spec.policyTypes.includes(type) &&
        selects(spec.podSelector, pod.labels),
    );
    const rules = policies
      .flatMap(({ spec }) => spec[type.toLowerCase()] ?? [])
      .map(({ [side]: peers = [], ports = [] }) => ({ peers, ports }));
    return !policies.length || plugin(rules, pod.namespace!, other, port, protocol);
  };
  return lets(from, 'Egress', 'to', to) && lets(to, 'Ingress', 'from', from);
}
