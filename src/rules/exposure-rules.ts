import { checkText, checkTexts, checkUnique, OBJECT_NAME } from './formats';
import { Report, show, within } from './problem';
import { checkIngressPath, INGRESS_HOST, NETWORK } from './service-rules';
import * as k8s from '../k8s';

/** How a server of the legacy controller is reached. The chart's values and the props have the same shape. */
interface Service {
  readonly type?: string;
  readonly ports?: k8s.ServicePort[];
  readonly loadBalancerSourceRanges?: string[];
}

interface Ingress {
  readonly hosts: {
    readonly host?: string;
    readonly paths?: { readonly path?: string; readonly pathType?: string }[];
  }[];
  readonly ingressClassName?: string;
  readonly annotations?: Record<string, string>;
}

export function checkService(service: Service, report: Report): void {
  const { type = 'ClusterIP', ports = [], loadBalancerSourceRanges = [] } = service;
  checkUnique(ports, (port) => port.name, ['ports'], report);
  for (const key of ['port', 'nodePort'] as const) {
    checkUnique(ports, (port) => (port[key] ? `${port[key]}/${port.protocol || 'TCP'}` : undefined), ['ports'], report);
  }
  ports.forEach(({ name, nodePort }, index) => {
    const inPort = within(report, 'ports', index);
    if (!name && ports.length > 1) inPort(['name'], 'required', 'is missing', 'name each port when there are several');
    if (nodePort && type === 'ClusterIP') {
      inPort(['nodePort'], 'conflict', `(${nodePort}) needs another type`, 'set type to NodePort');
    }
  });
  checkTexts(loadBalancerSourceRanges, NETWORK, ['loadBalancerSourceRanges'], report);
  if (loadBalancerSourceRanges.length && type !== 'LoadBalancer') {
    const fix = 'set type to LoadBalancer, or remove them';
    report(['loadBalancerSourceRanges'], 'conflict', `do not go with the type ${type}`, fix);
  }
}

export function checkIngress({ hosts, ingressClassName, annotations }: Ingress, report: Report): void {
  checkText(ingressClassName, OBJECT_NAME, ['ingressClassName'], report);
  const annotated = annotations?.['kubernetes.io/ingress.class'];
  if (ingressClassName && annotated !== undefined && annotated !== ingressClassName) {
    const message = `differs from the class in annotations (${show(annotated)})`;
    report(['ingressClassName'], 'conflict', message, 'keep one of them');
  }
  hosts.forEach(({ host, paths }, index) => {
    checkText(host || undefined, INGRESS_HOST, ['hosts', index, 'host'], report);
    paths?.forEach((path, at) => checkIngressPath(path, within(report, 'hosts', index, 'paths', at)));
  });
}
