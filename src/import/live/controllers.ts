import { LiveWorkload } from './workload';
import { Fleet } from '../../fleet/fleet';
import { SERVICE_ACCOUNT } from '../../fleet/kinds';
import { reference } from '../../fleet/objects';
import { Mapping } from '../../manifests/values';
import { FLAG_KEYS } from '../../sources/charts/scale-set-controller';
import { withValue } from '../../sources/data';
import * as garo from '../../upstream/garo';
import { FLAGS, IMAGE_VARIABLE, OFF, Setting } from '../../upstream/scale-set';

/** A running controller as its chart's values, and what those cannot say. */
export interface LiveValues {
  readonly values: Mapping;
  readonly leftOut: string[];
}

export function commonValues(fleet: Fleet, live: LiveWorkload): Mapping {
  const { pod, deployment } = live;
  return live.values(fleet.find(reference(SERVICE_ACCOUNT, pod.serviceAccountName, deployment.metadata.namespace)));
}

export function scaleSetControllerValues(fleet: Fleet, live: LiveWorkload): LiveValues {
  // The library works these out from the other settings.
  for (const setting of ['scaleSetsOnly', 'leaderElection', 'leaderElectionId', 'imagePullSecrets'] as const) {
    live.flag(FLAGS[setting].name);
  }
  for (const name of [IMAGE_VARIABLE, 'CONTROLLER_MANAGER_POD_NAMESPACE']) live.variable(name);
  const [controllerManagerAddr = OFF, listenerAddr = OFF, listenerEndpoint] = (
    ['metricsAddress', 'listenerMetricsAddress', 'listenerMetricsPath'] as const
  ).map((setting) => live.flag(FLAGS[setting].name));
  const hasMetrics = controllerManagerAddr !== OFF || listenerAddr !== OFF;
  const [volumes, volumeMounts] = live.volumesBeside('tmp');

  let values: unknown = {
    ...commonValues(fleet, live),
    ...{ image: live.image, labels: live.labels, env: live.otherVariables, volumes, volumeMounts },
    replicaCount: live.deployment.spec.replicas || 1,
    metrics: hasMetrics ? { controllerManagerAddr, listenerAddr, listenerEndpoint } : undefined,
  };
  for (const [setting, [key, { type }]] of Object.entries(FLAG_KEYS)) {
    const { name } = FLAGS[setting as Setting];
    const value = type === 'array' ? live.flags(name) : type === 'integer' ? live.number(name) : live.flag(name);
    values = withValue(values, key.split('.'), value);
  }
  return { values: values as Mapping, leftOut: live.leftOut() };
}

export function garoOperatorValues(fleet: Fleet, live: LiveWorkload, watched: readonly string[] = []): LiveValues {
  const { watchNamespaces, apiUrl, graphUrl, appId, privateKey } = garo.VARIABLES;
  for (const name of [watchNamespaces, graphUrl, appId, 'POD_NAME', 'OPERATOR_NAME']) live.variable(name);
  // The library always elects a leader.
  live.flag('enable-leader-election');
  const secret =
    live.variable(privateKey)?.valueFrom?.secretKeyRef?.name ?? live.container.envFrom?.[0]?.secretRef?.name;
  const values = {
    ...commonValues(fleet, live),
    image: live.image,
    clusterScoped: !watched.length,
    watchNamespace: watched[0],
    github: { apiEndpoint: live.variable(apiUrl)?.value },
    githubapp: secret && { enabled: true, existingSecret: secret },
    extraEnv: live.otherVariables,
  };
  return { values, leftOut: [...live.leftOut(), ...watched.slice(1).map((name) => `the watched namespace ${name}`)] };
}
