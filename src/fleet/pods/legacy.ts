import type { Container, PodSpec } from '../../k8s';
import { shorthandFields } from '../../rules/legacy/stated-pod';
import { DIND_IMAGE, named } from '../../upstream';
import { FLAGS, hasDockerSidecar, RUNNER_IMAGE } from '../../upstream/legacy';
import { Controller, flag } from '../controllers';
import { nameLabelOf, RUNNER, RUNNER_SET } from '../kinds';
import { isA, KubeObject, Template } from '../objects';

/** The fields of a Runner that the controller copies to its pod as they are. */
const POD_FIELDS = [
  ...['affinity', 'automountServiceAccountToken', 'dnsConfig', 'dnsPolicy', 'enableServiceLinks', 'hostAliases'],
  ...['imagePullSecrets', 'initContainers', 'nodeSelector', 'priorityClassName', 'runtimeClassName', 'securityContext'],
  ...['serviceAccountName', 'terminationGracePeriodSeconds', 'tolerations', 'topologySpreadConstraints', 'volumes'],
];

/** It lacks the label on which the controller's webhook would ask GitHub for a registration token. */
export function legacyPod(pool: KubeObject, controller?: Controller): Template | undefined {
  const template = isA(pool, RUNNER)
    ? { metadata: { labels: pool.metadata.labels }, spec: pool.spec }
    : pool.spec.template;
  const isSet = isA(pool, RUNNER_SET);
  const settings = isSet ? pool.spec : template?.spec;
  if (!settings) return undefined;
  const given: Partial<PodSpec> = isSet ? (template?.spec ?? {}) : podOfRunner(settings);
  const { containers = [], volumes = [], securityContext } = given;
  const image = (name: string, fallback: string): string =>
    (controller && flag(controller.container, name)) || fallback;

  const usesHooks = settings.containerMode === 'kubernetes';
  const isDaemonInRunner = !usesHooks && settings.dockerdWithinRunnerContainer;
  const hasDaemonBeside = hasDockerSidecar(settings);
  const { seLinuxOptions } = securityContext ?? {};
  const [runner, docker] = ['runner', 'docker'].map((name): Container => named(containers, name) ?? { name });
  const daemon = {
    image: image(FLAGS.dockerImage, DIND_IMAGE),
    securityContext: { privileged: !seLinuxOptions, seLinuxOptions },
  };
  const completed: Container[] = [
    {
      imagePullPolicy: 'Always',
      ...runner,
      image: settings.image || runner.image || image(FLAGS.runnerImage, RUNNER_IMAGE),
      securityContext: { ...runner.securityContext, ...(isDaemonInRunner && !seLinuxOptions && { privileged: true }) },
    },
    ...(hasDaemonBeside ? [{ ...daemon, ...docker }] : []),
    ...containers.filter(
      (container) => container !== runner && (container !== docker || !(hasDaemonBeside || usesHooks)),
    ),
  ];

  const claims: string[] = (pool.spec.volumeClaimTemplates ?? []).flatMap(
    ({ metadata }: KubeObject) => metadata?.name ?? [],
  );
  const declared = [
    ...volumes.filter(({ name }) => !claims.includes(name)),
    ...claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
  ];
  const added = ['runner', 'work', 'var-run'].filter((name) => !named(declared, name));
  return {
    metadata: {
      ...template?.metadata,
      labels: { ...template?.metadata?.labels, [nameLabelOf(pool)]: pool.metadata.name },
    },
    spec: {
      ...given,
      ...(isSet && usesHooks && { serviceAccountName: settings.serviceAccountName }),
      containers: completed,
      volumes: [...declared, ...added.map((name) => ({ name, emptyDir: {} }))],
    },
  };
}

/** A Runner's spec holds the fields of its two containers itself; those in `containers` win. */
function podOfRunner(spec: KubeObject['spec']): Partial<PodSpec> {
  const hasDaemon = spec.dockerEnabled !== false && !spec.dockerdWithinRunnerContainer;
  const containers: Container[] = spec.containers?.length
    ? spec.containers
    : [{ name: 'runner' }, ...(hasDaemon ? [{ name: 'docker' }] : [])];
  const complete = (container: Container): Container => {
    const own = shorthandFields(container, { imagePullPolicy: 'Always', ...spec });
    return { ...own, ...container, resources: { ...own.resources, ...container.resources } };
  };
  return {
    ...Object.fromEntries(POD_FIELDS.map((field) => [field, spec[field]])),
    containers: [...containers.map(complete), ...(spec.sidecarContainers ?? [])],
  };
}
