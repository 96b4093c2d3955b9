import { unique } from './collections';
import { Controller, controllersAmong } from './controllers';
import { arcCredentialFault, digitsFault, privateKeyFault, tokenFault, Values } from './credentials';
import {
  CLAIM,
  CONFIG_MAP,
  DEPLOYMENT,
  familyOf,
  GARO_POOL,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  SCALE_SET,
  SECRET,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
} from './kinds';
import { isA, KubeObject, reference, readable } from './objects';
import type { Container, PodSpec, SecretKeySelector } from '../k8s';
import { allContainers, APP_KEYS, BASIC_KEY, Kind, named, TOKEN_KEY } from '../upstream';
import { registrationSecretOf, VARIABLES } from '../upstream/garo';
import * as legacy from '../upstream/legacy';
import * as scaleSet from '../upstream/scale-set';

/** An object, such as a Secret, without which a pool or a controller cannot work. */
export interface Need {
  readonly neededBy: KubeObject;
  readonly needed: KubeObject;
  /** The keys that it must hold; for credentials, those of the simplest kind. */
  readonly keys: readonly string[];
  readonly isCredential?: boolean;
  /** Why its content will not do, if it will not. */
  fault(values: Values): string | undefined;
}

const SECRET_VARIABLES = [TOKEN_KEY, ...APP_KEYS, BASIC_KEY.password].map((key) => key.toUpperCase());

/** What an object's own spec names. `Fleet.needs` adds what its job pods and its listener need. */
export function needsOf(object: KubeObject): Need[] {
  const isWorkload = isA(object, DEPLOYMENT, STATEFUL_SET);
  if (!isWorkload && !familyOf(object)) return [];
  const spec = readable(object.spec);
  if (isWorkload) {
    return [...controllersAmong([object]).flatMap(controllerCredentials), ...podNeeds(object, spec?.template?.spec)];
  }
  if (!spec) return [];
  if (isA(object, SCALE_SET)) return [...scaleSetNeeds(object, spec), ...podNeeds(object, spec.template?.spec)];
  if (isA(object, GARO_POOL)) {
    const { name, key } = spec.tokenRef ?? {};
    const madeByOperator = registrationSecretOf(object.metadata.name);
    return [
      ...credential(object, name, [key], (values) => tokenFault(values, key)),
      ...podNeeds(object, spec.podTemplateSpec?.spec).filter(({ needed }) => needed.metadata.name !== madeByOperator),
    ];
  }
  const runner = spec.template?.spec ?? spec;
  const name = (spec.githubAPICredentialsFrom ?? runner.githubAPICredentialsFrom)?.secretRef?.name;
  return [
    ...credential(object, name, [TOKEN_KEY], (values) => arcCredentialFault(values, legacy.POOL_CREDENTIALS)),
    ...podNeeds(object, runner),
  ];
}

function need(
  neededBy: KubeObject,
  kind: Kind,
  name: string | undefined,
  keys: readonly string[] = [],
  namespace = neededBy.metadata.namespace,
): Need[] {
  const fault = (values: Values): string | undefined => {
    const absent = keys.filter((key) => !Object.hasOwn(values, key));
    return absent.length ? `it lacks the key ${absent.join(' and ')}` : undefined;
  };
  return name
    ? [{ neededBy, needed: reference(kind, name, kind.namespaced ? namespace : undefined), keys, fault }]
    : [];
}

function credential(neededBy: KubeObject, name: string | undefined, keys: string[], fault: Need['fault']): Need[] {
  return need(neededBy, SECRET, name, keys).map((plain) => ({ ...plain, fault, isCredential: true }));
}

function scaleSetNeeds(pool: KubeObject, spec: KubeObject['spec']): Need[] {
  const { githubConfigSecret, githubServerTLS, proxy, vaultConfig } = spec;
  const authority = githubServerTLS?.certificateFrom?.configMapKeyRef;
  const certificate = need(pool, CONFIG_MAP, authority?.name, [authority?.key]);
  // With a vault, the names of credentials are entries of the vault.
  if (vaultConfig?.type) return certificate;
  return [
    ...credential(pool, githubConfigSecret, [TOKEN_KEY], (values) => arcCredentialFault(values, scaleSet.CREDENTIALS)),
    ...[proxy?.http, proxy?.https].flatMap((server) =>
      need(pool, SECRET, server?.credentialSecretRef, ['username', 'password']),
    ),
    ...certificate,
  ];
}

/** The charts mark these references optional, yet the controller cannot work without them. */
function controllerCredentials(controller: Controller): Need[] {
  if (controller.family === 'garo') return operatorApp(controller);
  return controller.family === 'legacy' ? legacyCredentials(controller) : [];
}

/** Each of the App's two variables comes from a key that `env` names or, failing that, from a Secret in `envFrom`. */
function operatorApp({ deployment, container: { env = [], envFrom = [] } }: Controller): Need[] {
  const sourceOf = (variable: string): SecretKeySelector | undefined => named(env, variable)?.valueFrom?.secretKeyRef;
  const whole = envFrom.flatMap(({ secretRef }) => (secretRef && !secretRef.optional ? secretRef.name : []));
  return unique([sourceOf(VARIABLES.privateKey)?.name, ...whole]).flatMap((secret) => {
    const keysIn = (values: Values): (string | undefined)[] =>
      [VARIABLES.appId, VARIABLES.privateKey].map((variable) => {
        const source = sourceOf(variable);
        const key = source?.name === secret ? source?.key : undefined;
        return whole.includes(secret) && values[variable] && !(key && key in values) ? variable : key;
      });
    const [idKey = VARIABLES.appId, privateKey = VARIABLES.privateKey] = keysIn({});
    return credential(deployment, secret, [idKey, privateKey], (values) => {
      const [id, key] = keysIn(values);
      return key && ((id && digitsFault(values, id)) || privateKeyFault(values, key));
    });
  });
}

function legacyCredentials({ deployment, container: { env = [] } }: Controller): Need[] {
  const variables = env.filter(({ name }) => SECRET_VARIABLES.includes(name));
  const names = new Set(variables.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name));
  if (names.size !== 1) return [];
  const fault = (values: Values): string | undefined => {
    const seen: Values = Object.fromEntries(
      variables.map(({ name, valueFrom }) => [name.toLowerCase(), values[valueFrom!.secretKeyRef!.key]]),
    );
    return seen[BASIC_KEY.password] ? undefined : arcCredentialFault(seen, legacy.CREDENTIALS);
  };
  return credential(deployment, [...names][0], [variables[0].valueFrom?.secretKeyRef?.key ?? TOKEN_KEY], fault);
}

/** What the API server or the kubelet insists on before a pod starts. A missing pull secret stops neither. */
export function podNeeds(owner: KubeObject, pod: Partial<PodSpec> = {}, namespace = owner.metadata.namespace): Need[] {
  const required = (kind: Kind, source?: { name?: string; optional?: boolean; key?: string }): Need[] =>
    source && !source.optional ? need(owner, kind, source.name, source.key ? [source.key] : [], namespace) : [];
  // A StatefulSet makes a claim from each of its templates, in place of the volume of that name.
  const templates: KubeObject[] = owner.spec?.volumeClaimTemplates ?? [];
  const volumes = (pod.volumes ?? []).filter(({ name }) => !templates.some(({ metadata }) => metadata?.name === name));
  // A legacy runner's spec holds `env` and `envFrom` itself.
  const containers = [pod as Container, ...allContainers(pod)];
  return [
    ...required(SERVICE_ACCOUNT, { name: pod.serviceAccountName, optional: pod.serviceAccountName === 'default' }),
    ...required(PRIORITY_CLASS, { name: pod.priorityClassName }),
    ...required(RUNTIME_CLASS, { name: pod.runtimeClassName }),
    ...containers.flatMap(({ env, envFrom }) => [
      ...(env ?? []).flatMap(({ valueFrom }) => [
        ...required(SECRET, valueFrom?.secretKeyRef),
        ...required(CONFIG_MAP, valueFrom?.configMapKeyRef),
      ]),
      ...(envFrom ?? []).flatMap((from) => [
        ...required(SECRET, from.secretRef),
        ...required(CONFIG_MAP, from.configMapRef),
      ]),
    ]),
    ...volumes.flatMap(({ secret, configMap, persistentVolumeClaim, projected }) => [
      ...required(SECRET, secret && { name: secret.secretName, optional: secret.optional }),
      ...required(CONFIG_MAP, configMap),
      ...required(CLAIM, { name: persistentVolumeClaim?.claimName }),
      ...(projected?.sources ?? []).flatMap((source) => [
        ...required(SECRET, source.secret),
        ...required(CONFIG_MAP, source.configMap),
      ]),
    ]),
  ];
}

/** The kubectl arguments that create what is needed, reading each value from a file named after its key. */
export function creationArguments({ needed, keys }: Need): string[] {
  const type = needed.kind === 'Secret' ? ['secret', 'generic'] : [needed.kind.toLowerCase()];
  const { name, namespace } = needed.metadata;
  return ['create', ...type, name, '-n', namespace!, ...keys.map((key) => `--from-file=${key}`)];
}
