import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { hasJobPods } from './names';
import { givenRunner, Pool, RUNNER } from './pool';
import { RunnerScaleSetOptions } from './props';
import { checkSchedule } from './schedule';
import { checkSecretAccess } from './secret-access';
import { scaleSetKey } from '../../../fleet/scale-sets';
import {
  checkMetadata,
  checkText,
  DNS_LABEL,
  keysSet,
  KUBERNETES_VERSION,
  OBJECT_NAME,
  QUALIFIED_NAME,
} from '../../../rules/formats';
import { Report, show, within } from '../../../rules/problem';
import { checkPodSupported, checkSupported, Use } from '../../../rules/releases';
import { checkNotReserved } from '../../../rules/reserved-labels';
import { checkRunnerLimits, checkScaleSetNames } from '../../../rules/scale-set-rules';
import { APP_KEY, CLIENT_ID, named } from '../../../upstream';
import {
  CREATED_OBJECTS,
  LONGEST_NAME,
  LONGEST_NAME_WITH_JOB_PODS,
  POOL_SETTINGS,
  WORK_MOUNT,
} from '../../../upstream/scale-set';
import { claim } from '../../common/claims';
import { checkSameCluster, clusterOf } from '../../common/cluster-chart';
import { checkIsolation } from '../../common/network-needs';
import { checkPodProps } from '../../common/pod-props';
import { asProps, checkWindows } from '../../common/pool-setup';

/** What can be said of a pool's own settings, or of a controller's defaults, before they are laid over each other. */
export function checkOptions(options: RunnerScaleSetOptions, version: string, report: Report): void {
  checkPodProps(options, RUNNER, report);
  checkMetadata(options, report);
  checkNotReserved(options, version, report);
  for (const key of keysSet(options.objectMetadata ?? {})) {
    checkNotReserved(Reflect.get(options.objectMetadata!, key), version, within(report, 'objectMetadata', key));
  }
  if (options.networkIsolation) checkIsolation(options.networkIsolation, within(report, 'networkIsolation'));

  const { kubernetesVersion, gpu, minRunnersSchedule } = options;
  checkText(options.spareCapacityNamespace, DNS_LABEL, ['spareCapacityNamespace'], report);
  checkText(kubernetesVersion, KUBERNETES_VERSION, ['kubernetesVersion'], report);
  const device = gpu?.resourceName;
  if (typeof device === 'string' && !(device.includes('/') && QUALIFIED_NAME.test(device))) {
    const message = `(${show(device)}) is not a device`;
    report(['gpu', 'resourceName'], 'invalid', message, 'write it like amd.com/gpu');
  }
  if (minRunnersSchedule) checkSchedule(minRunnersSchedule, within(report, 'minRunnersSchedule'));
}

/** Checks that a pool's settings go together, and with its controller. */
export function checkPool(construct: Construct, pool: Pool, report: Report): void {
  checkName(pool, report);
  checkSameCluster(construct, pool.controller, report);
  checkNamespace(pool, report);
  checkSecretAccess(construct, pool, report);
  const { runsOn: runnerScaleSetName, runnerLabels: runnerScaleSetLabels, runnerGroup } = pool;
  const reportName = asProps(report, { runnerScaleSetName: 'runsOn', runnerScaleSetLabels: 'runnerLabels' });
  checkScaleSetNames({ runnerScaleSetName, runnerScaleSetLabels, runnerGroup }, reportName);
  checkRunnerLimits(pool, report);
  const { maxRunners, minRunnersSchedule } = pool;
  minRunnersSchedule?.windows.forEach(({ minRunners }, index) =>
    checkRunnerLimits({ minRunners, maxRunners }, within(report, 'minRunnersSchedule', 'windows', index)),
  );
  checkCombinations(pool, report);

  const metadata = keysSet(pool.objectMetadata ?? {}).filter((key) => key in CREATED_OBJECTS);
  const uses: Use[] = [
    ...POOL_SETTINGS.map((key): Use => [key, pool[key]]),
    ['auth', pool.auth._credentials.kind === 'vault' || undefined, 'vault'],
    ['auth.appId', CLIENT_ID.exec(pool.auth._secretData?.[APP_KEY.appId] ?? ''), 'clientId'],
    ['runnerLabels', pool.runnerLabels?.[0]],
    [`objectMetadata.${metadata[0]}`, metadata[0], 'childMetadata'],
  ];
  checkSupported(pool.controller.version, uses, report);
  checkPodSupported(pool.controller.version, pool.template, within(report, 'template'));
}

function checkName({ names: { pool: name }, mode, helmNames }: Pool, report: Report): void {
  checkText(name, { ...OBJECT_NAME, fix: `${DNS_LABEL.fix}; runsOn takes any name` }, ['name'], report);
  // A Helm release that is taken over has to keep its name, whatever that costs it today.
  const longest = hasJobPods(mode) && !helmNames ? LONGEST_NAME_WITH_JOB_PODS : LONGEST_NAME;
  if (name.length > longest) {
    const why = longest === LONGEST_NAME ? "the listener's labels" : 'job pods to get distinct names';
    const fix = `use at most ${longest}, and keep the long name in runsOn`;
    report(['name'], 'too-long', `(${show(name)}) has ${name.length} characters, too many for ${why}`, fix);
  }
}

function checkNamespace({ namespace, controller }: Pool, report: Report): void {
  checkText(namespace, DNS_LABEL, ['namespace'], report);
  const { watchNamespace: watched } = controller;
  if (watched && namespace !== watched) {
    const message = `(${show(namespace)}) is not watched by ${controller.node.path}`;
    const fix = `use ${watched}, or change the controller's watchNamespace`;
    report(['namespace'], 'unwatched-namespace', message, fix, 'the pool would get no runners');
  }
}

function checkCombinations(pool: Pool, report: Report): void {
  const { mode, isWindows, template } = pool;
  if (isWindows) checkWindows(mode, givenRunner(pool), report);
  const rules: [clash: unknown, ...Parameters<Report>][] = [
    [
      isWindows && pool.caCertificate && pool.caCertificate._options.mountInRunners !== false,
      ['caCertificate'],
      'unsupported',
      'cannot be installed in a Windows runner',
      'add it to the image, and set mountInRunners to false',
    ],
    [
      pool.podSecurity === 'restricted' && (mode === 'dind' || mode === 'kubernetes-novolume'),
      ['podSecurity'],
      'pod-security',
      `("restricted") cannot be met by the containers of mode ${mode}`,
      'use ContainerMode.kubernetes(), or podSecurity "none"',
    ],
    [
      pool.listenerMetrics && pool.fleet.owned?.hasMetrics === false,
      ['listenerMetrics'],
      'no-effect',
      `do nothing, since ${pool.controller.node.path} has no metrics`,
      "set the controller's metrics",
    ],
    [
      template.spec!.serviceAccountName && keysSet(pool.serviceAccountAnnotations!).length,
      ['serviceAccountAnnotations'],
      'no-effect',
      'do nothing, since the template names another ServiceAccount',
      'annotate that account',
    ],
    [
      pool.helmNames && template.spec!.serviceAccountName && pool.modeOptions.additionalRoleRules?.length,
      ['containerMode', 'additionalRoleRules'],
      'no-effect',
      "do nothing with helmNames and the template's own ServiceAccount",
      "add them to that account's Role",
    ],
    [
      pool.modeOptions.workVolumeClaim && named(template.spec!.volumes, WORK_MOUNT.name),
      ['containerMode', 'workVolumeClaim'],
      'no-effect',
      'does nothing, since the template has a volume named work',
      'keep one of the two',
    ],
    [
      pool.minRunnersSchedule && (pool.kubernetesMinor ?? Infinity) < 27,
      ['minRunnersSchedule'],
      'kubernetes-version',
      'needs the time zones of Kubernetes 1.27',
      'remove it',
    ],
  ];
  for (const [clash, ...problem] of rules) if (clash) report(...problem);

  for (const key of ['os', 'arch'] as const) {
    const selected = template.spec!.nodeSelector?.[`kubernetes.io/${key}`] ?? pool[key];
    if (pool[key] && selected !== pool[key]) {
      const message = `(${show(pool[key])}) contradicts nodeSelector (${show(selected)})`;
      report([key], 'conflict', message, 'keep one of the two');
    }
  }
}

/** Two pools may share neither an object nor a scale set. Call this last, as it records the pool. */
export function checkCollisions(construct: Construct, pool: Pool, report: Report): void {
  const { root } = construct.node;
  // Controllers declared apart may be in different clusters; one that is referred to could be any.
  const cluster = clusterOf(construct) ?? (pool.fleet.owned ? pool.controller : root);
  const namesake = claim(cluster, `pool ${pool.namespace}/${pool.names.pool}`, construct);
  if (namesake) {
    const message = `(${show(pool.names.pool)}) is taken in namespace ${pool.namespace} by ${namesake.node.path}`;
    const mayBeApart = !clusterOf(construct) && Chart.of(construct) !== Chart.of(namesake);
    const fix = `set another name or namespace${mayBeApart ? ', or give each cluster a ClusterChart' : ''}`;
    return report(['name'], 'name-taken', message, fix);
  }

  const runsOn = pool.runsOn ?? pool.names.pool;
  const scaleSet = scaleSetKey(pool.github._url, pool.runnerGroup, runsOn);
  const twin = claim(root, `scale set ${scaleSet}`, construct);
  if (twin) {
    const message = `(${show(runsOn)}) names the same scale set in ${pool.github._url} as ${twin.node.path}`;
    const consequence = clusterOf(construct) === clusterOf(twin) ? undefined : 'deleting either would end both';
    report(['runsOn'], 'duplicate-scale-set', message, 'set another runsOn or runnerGroup', consequence);
  }
}
