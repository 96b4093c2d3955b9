import { PORT, PORT_NUMBER } from './container-rules';
import {
  checkText,
  DNS_LABEL,
  ipVersionOf,
  OBJECT_NAME,
  PORT_NAME,
  QUALIFIED_NAME,
  TextFormat,
  textFormat,
} from './formats';
import { Report, show, within } from './problem';
import { each, exactlyOne, FILLED, ruleFor, unlessBlank, when } from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

const DOMAIN: TextFormat = {
  what: 'host name',
  test: (text) => OBJECT_NAME.test(text.replace(/^\*\./, 'a.')),
  fix: 'write it like hooks.example.com, in lower case and with no scheme or port',
};
export const INGRESS_HOST: TextFormat = { ...DOMAIN, test: (text) => DOMAIN.test(text) && !ipVersionOf(text) };

export const NETWORK: TextFormat = {
  what: 'network',
  test: (text) => {
    const [, address = '', bits] = /^([^/]+)\/(\d+)$/.exec(text.trim()) ?? [];
    const version = ipVersionOf(address);
    return version > 0 && Number(bits) <= (version === 4 ? 32 : 128);
  },
  fix: 'write it like 192.0.2.0/24',
};

const SERVICE_NAME: TextFormat = {
  what: 'name of a Service',
  test: (text) => DNS_LABEL.test(text) && !/^\d/.test(text),
  fix: `${DNS_LABEL.fix}, and no digit first`,
};
const PATH_SEGMENT = textFormat('name', /^(?!\.\.?$)[^/%]+$/, 'give one with no "/" or "%"');

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const TOPOLOGY = ['mode', 'aware-hints'].map((name) => `service.kubernetes.io/topology-${name}`);

/** For a whole Service, whose annotations may come from several props. */
export function checkServiceAnnotations({ metadata: { annotations = {} }, spec }: any, outer: Report): void {
  const report = within(outer, 'metadata', 'annotations');
  const ranges: string | undefined = spec?.loadBalancerSourceRanges?.length ? undefined : annotations[SOURCE_RANGES];
  if (ranges !== undefined && spec?.type !== 'LoadBalancer') {
    report([SOURCE_RANGES], 'conflict', 'needs the type LoadBalancer', 'put it on such a Service alone');
  } else if (ranges?.trim()) {
    for (const range of ranges.split(',')) checkText(range, NETWORK, [SOURCE_RANGES], report);
  }
  if (new Set(TOPOLOGY.flatMap((key) => annotations[key] ?? [])).size > 1) {
    report([TOPOLOGY[0]], 'conflict', `differs from ${TOPOLOGY[1]}`, 'keep one of them');
  }
}

export function checkIngressPath({ path, pathType }: { path?: string; pathType?: string }, report: Report): void {
  const text = path ?? '';
  const isFree = pathType === 'ImplementationSpecific';
  if (isFree ? text && !text.startsWith('/') : !text.startsWith('/') || /\/\/|%2f|\/\.\.?(\/|$)/i.test(text)) {
    report(['path'], 'invalid', `(${show(text)}) is not a path that an Ingress takes`, 'write it like /github');
  }
}

/** What the API server demands of the parts of Services and Ingresses. */
// prettier-ignore
export const SERVICE_RULES: Record<string, Rule> = {
  'k8s.ServicePort': ruleFor<k8s.ServicePort>({
    name: unlessBlank(DNS_LABEL), port: PORT_NUMBER, targetPort: unlessBlank(PORT), nodePort: unlessBlank(PORT_NUMBER),
    appProtocol: QUALIFIED_NAME,
  }),
  'k8s.IngressTLS': ruleFor<k8s.IngressTLS>({ hosts: each(DOMAIN), secretName: unlessBlank(OBJECT_NAME) }),
  'k8s.HTTPIngressPath': ruleFor<k8s.HTTPIngressPath>({ pathType: FILLED }, checkIngressPath),
  'k8s.IngressBackend': ruleFor<k8s.IngressBackend>(
    { resource: ruleFor<k8s.TypedLocalObjectReference>({ apiGroup: OBJECT_NAME, kind: PATH_SEGMENT, name: PATH_SEGMENT }) },
    exactlyOne('service', 'resource')),
  'k8s.IngressServiceBackend': ruleFor<k8s.IngressServiceBackend>({ name: SERVICE_NAME },
    when(({ port }) => !port?.name === !port?.number,
      'port', 'conflict', 'needs either a name or a number', 'set exactly one of them')),
  'k8s.ServiceBackendPort': ruleFor<k8s.ServiceBackendPort>({
    name: unlessBlank(PORT_NAME), number: unlessBlank(PORT_NUMBER),
  }),
};
