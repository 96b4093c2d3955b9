import { LegacyControllerProps } from './controller-props';
import { credentialsEnv } from './credentials';
import { addProcess, selectorFor, suffixed } from './process';
import { grantForPools } from './rbac';
import { EventIngress, WebhookServerOptions } from './server-props';
import { EVENT_PORT, PROXY_RULES, SERVERS, SIGNATURE_VARIABLE, WEBHOOK_SERVER_RULES } from '../../upstream/legacy';
import { PodProps } from '../common';
import { flags } from '../common/deployment';
import { account, Emitter } from '../common/emitter';
import { nameFromId } from '../common/names';
import { unlessEmpty } from '../common/plain';
import { mainContainerOf } from '../common/pod-props';

/** One of the controller's two servers, with what it inherits filled in. */
export interface Server {
  readonly prop: keyof typeof SERVERS;
  readonly program: string;
  readonly name: string;
  readonly selector: Record<string, string>;
  readonly options: WebhookServerOptions;
}

export function serversOf(controller: string, props: LegacyControllerProps): Server[] {
  return (['webhookServer', 'actionsMetricsServer'] as const).flatMap((prop) => {
    const own = props[prop];
    if (!own) return [];
    const program = SERVERS[prop];
    const name = own.name ?? nameFromId(`${controller}-${program}`, 63);
    const [main, manager] = [mainContainerOf(own, program), mainContainerOf(props, 'manager')];
    const options = {
      ...own,
      image: own.image ?? main.image ?? manager.image,
      imagePullPolicy:
        own.imagePullPolicy ?? ((main.imagePullPolicy ?? manager.imagePullPolicy) as PodProps['imagePullPolicy']),
      imagePullSecrets: own.imagePullSecrets ?? props.imagePullSecrets,
      metrics: own.metrics ?? props.metrics,
    };
    return [{ prop, program, name, selector: own.selector ?? selectorFor(name), options }];
  });
}

function secretDataOf({ secret, auth }: WebhookServerOptions): Record<string, string> | undefined {
  const { value } = secret._source;
  return value === undefined ? auth?._secretData : { [secret._key]: value, ...auth?._secretData };
}

export function addServer(emitter: Emitter, server: Server, controller: string, shared: LegacyControllerProps): void {
  const { prop, program, name, selector, options } = server;
  const { secret, authSecretName = name, serviceAccountName = name, service = {} } = options;
  const { watchNamespace } = shared;
  const scales = prop === 'webhookServer';
  const id = scales ? 'WebhookServer' : 'ActionsMetricsServer';

  if (options.createServiceAccount !== false) {
    const annotations = options.serviceAccountAnnotations;
    emitter.add(`${id}ServiceAccount`, 'v1/ServiceAccount', serviceAccountName, {}, { annotations });
  }
  const subjects = [account(emitter.shared.namespace, serviceAccountName)];
  const rules = {
    namespaced: scales ? WEBHOOK_SERVER_RULES : [],
    global: options.metrics?.proxy === false ? [] : PROXY_RULES,
  };
  grantForPools(emitter, id, { name, subjects, watchNamespace }, rules);
  const secretData = secretDataOf(options);
  if (secretData) emitter.secret(`${id}Secret`, authSecretName, secretData);
  options.auth?._addExternalSecret(emitter, { name: authSecretName }, `${id}ExternalSecret`);

  const { annotations, type, loadBalancerSourceRanges, ports = [{ name: 'http', port: 80 }] } = service;
  const targeted = ports.map((port) => ({ ...port, targetPort: port.targetPort ?? 'http' }));
  const spec = { type, selector, ports: targeted, loadBalancerSourceRanges };
  emitter.add(`${id}Service`, 'v1/Service', name, { spec }, { labels: selector, annotations });
  if (options.ingress) addIngress(emitter, `${id}Ingress`, name, ports[0].port, options.ingress);

  // Cutting a long name would leave only the part that it shares with the controller's.
  const named = (suffix: string): string =>
    controller.startsWith(name.slice(0, 62 - suffix.length)) ? nameFromId(name + suffix, 63) : suffixed(name, suffix);
  // Not optional, because the server checks no signature when the variable is unset.
  const signature = { secretKeyRef: { name: secret._source.secretName ?? authSecretName, key: secret._key } };
  const process = {
    id,
    program,
    selector,
    names: {
      deployment: name,
      account: serviceAccountName,
      metricsService: nameFromId(`${name}-metrics-service`, 63),
      serviceMonitor: named('-service-monitor'),
      budget: named('-pdb'),
    },
    port: { name: 'http', containerPort: EVENT_PORT },
    args: scales ? flags({ 'watch-namespace': watchNamespace, 'queue-limit': options.queueLimit }) : [],
    env: [{ name: SIGNATURE_VARIABLE, valueFrom: signature }, ...credentialsEnv(options.auth, authSecretName)],
    secretData,
    templatePath: [prop, 'template'],
  };
  addProcess(emitter, process, options, shared);
}

function addIngress(emitter: Emitter, id: string, name: string, port: number, ingress: EventIngress): void {
  const { hosts, ingressClassName, tls, annotations } = ingress;
  const backend = { service: { name, port: { number: port } } };
  const rules = hosts.map(({ host, paths = [{ path: '/' }], extraPaths = [] }) => {
    const own = paths.map(({ path, pathType = 'Prefix' }) => ({ path, pathType, backend }));
    return { host, http: { paths: [...extraPaths, ...own] } };
  });
  const spec = { ingressClassName, tls: unlessEmpty(tls), rules };
  emitter.add(id, 'networking.k8s.io/v1/Ingress', name, { spec }, { annotations });
}
