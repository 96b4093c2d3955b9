import { checkText, checkUnique, DNS_LABEL, keysSet, OBJECT_NAME } from './formats';
import { checkPodSettings, containersOf } from './pod-rules';
import { elementAt, Report, show, within } from './problem';
import { checkHugePages, checkPodResources } from './resource-rules';
import { isSet, ruleFor, when } from './rule-table';
import { suggest } from './suggest';
import * as k8s from '../k8s';

// Rules that relate the parts of a pod to each other, and so need it complete.

const DEFAULT_GRACE_SECONDS = 30;
const SIDECAR_ONLY = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle'] as const;
const LINUX_ONLY = [
  ...['allowPrivilegeEscalation', 'appArmorProfile', 'capabilities', 'fsGroup', 'fsGroupChangePolicy', 'privileged'],
  ...['procMount', 'readOnlyRootFilesystem', 'runAsGroup', 'runAsUser', 'seLinuxChangePolicy', 'seLinuxOptions'],
  ...['seccompProfile', 'supplementalGroups', 'supplementalGroupsPolicy', 'sysctls'],
];
const SYSCTLS_OF_HOST = {
  hostNetwork: /^net[./]/,
  hostIPC: /^(fs[./]mqueue[./]|kernel[./](sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)$)/,
};

/** Kubernetes 1.34 refuses these unless a feature gate is turned on, and a later release may take them. */
const GATED = ['feature-gate', 'needs a feature gate that Kubernetes 1.34 has off'] as const;

// prettier-ignore
export const checkWholePod = ruleFor<k8s.PodSpec>(
  {},
  checkPodSettings,
  when((pod) => !pod.containers.length, 'containers', 'required', 'is empty', 'add a container'),
  when((pod) => pod.dnsPolicy === 'None' && !pod.dnsConfig?.nameservers?.length,
    'dnsPolicy', 'required', '("None") leaves the pod without DNS', 'set dnsConfig.nameservers'),
  when((pod) => pod.hostPID && pod.shareProcessNamespace,
    '', 'conflict', 'sets both hostPID and shareProcessNamespace', 'keep one'),
  when((pod) => pod.hostUsers === false && (pod.hostNetwork || pod.hostPID || pod.hostIPC),
    'hostUsers', 'conflict', "(false) rules out the host's namespaces", 'remove hostNetwork, hostPID and hostIPC'),
  when((pod) => pod.nodeName && pod.schedulingGates?.length,
    'nodeName', 'conflict', 'does not go with schedulingGates', 'remove one of them'),
  when((pod) => pod.securityContext?.seLinuxChangePolicy === 'MountOption',
    'securityContext.seLinuxChangePolicy', ...GATED, 'use Recursive, or remove it'),
  // Admission fills in these three from a class, and refuses a pod that says otherwise.
  when((pod) => pod.priority && !pod.priorityClassName,
    'priority', 'forbidden', 'comes from a PriorityClass', 'set priorityClassName instead'),
  when((pod) => pod.preemptionPolicy === 'Never' && !pod.priorityClassName,
    'preemptionPolicy', 'forbidden', 'comes from a PriorityClass', 'set priorityClassName to a class that has it'),
  when((pod) => pod.overhead && Object.keys(pod.overhead).length && !pod.runtimeClassName,
    'overhead', 'forbidden', 'comes from a RuntimeClass', 'set runtimeClassName instead'),
  checkPodResources,
  checkPodSecurity,
  checkContainers,
);

function checkPodSecurity(pod: k8s.PodSpec, report: Report): void {
  if (!pod.serviceAccountName) checkText(pod.serviceAccount || undefined, OBJECT_NAME, ['serviceAccount'], report);
  checkOperatingSystem(pod, pod.securityContext, report);
  if (pod.os?.name === 'windows') {
    const linuxOnly = [
      ...(['hostUsers', 'shareProcessNamespace', 'resources'] as const).filter((key) => isSet(pod[key])),
      ...(['hostPID', 'hostIPC'] as const).filter((key) => pod[key]),
    ];
    for (const key of linuxOnly) report([key], 'forbidden', 'is not allowed in a windows pod', 'remove it');
  }
  pod.securityContext?.sysctls?.forEach((sysctl, index) => {
    for (const shared of ['hostNetwork', 'hostIPC'] as const) {
      if (!pod[shared] || !SYSCTLS_OF_HOST[shared].test(sysctl.name)) continue;
      const path = ['securityContext', 'sysctls', elementAt(sysctl, index)];
      report(path, 'conflict', `would change the node, since ${shared} is set`, 'remove one of them');
    }
  });
}

function checkOperatingSystem({ os }: k8s.PodSpec, context: object | undefined, report: Report): void {
  if (!os || !context) return;
  const foreign = os.name === 'windows' ? LINUX_ONLY : ['windowsOptions'];
  for (const key of keysSet(context).filter((name) => foreign.includes(name))) {
    report(['securityContext', key], 'forbidden', `is not allowed in a ${os.name} pod`, 'remove it');
  }
}

/** A container, and the pod that it is in. */
interface Member extends k8s.Container {
  readonly pod: k8s.PodSpec;
  readonly isInit: boolean;
}

function checkContainers(pod: k8s.PodSpec, report: Report): void {
  const containers = containersOf(pod);
  const volumes = new Map(pod.volumes?.map((volume) => [volume.name, volume]));
  const hasHostProcess = containers.some(([container]) => isHostProcess(container, pod));
  for (const [container, path] of containers) {
    const inContainer = within(report, ...path);
    checkMember({ ...container, pod, isInit: path[0] === 'initContainers' }, inContainer);
    checkVolumeUse(container, volumes, inContainer);
    if (hasHostProcess) checkHostProcess(container, pod, inContainer);
  }
  checkHostPorts(pod.containers, pod, within(report, 'containers'));
}

// prettier-ignore
const checkMember = ruleFor<Member>(
  { resources: checkHugePages },
  when(({ image }) => !image, 'image', 'required', 'is missing', "set it, or correct the container's name"),
  when(({ securityContext: context, volumeMounts }) =>
    !context?.privileged && volumeMounts?.some((mount) => mount.mountPropagation === 'Bidirectional'),
    'volumeMounts', 'needs-privilege', 'use Bidirectional propagation',
    'make the container privileged, or use HostToContainer'),
  when(({ pod, isInit, ports }) =>
    pod.hostNetwork && !isInit && ports?.some((port) => port.hostPort && port.hostPort !== port.containerPort),
    'ports', 'conflict', 'map a hostPort to another containerPort under hostNetwork', 'make the two equal'),
  when(({ pod, securityContext }) => securityContext?.procMount === 'Unmasked' && pod.hostUsers !== false,
    'securityContext.procMount', 'conflict', '("Unmasked") needs a user namespace', "set the pod's hostUsers to false"),
  when(({ pod, volumeDevices }) => pod.hostUsers === false && volumeDevices?.length,
    'volumeDevices', 'conflict', 'do not go with hostUsers: false', 'remove one of them'),
  when(({ pod, resizePolicy }) =>
    pod.restartPolicy === 'Never' && resizePolicy?.some((policy) => policy.restartPolicy === 'RestartContainer'),
    'resizePolicy', 'conflict', 'restarts a container of a pod that is never restarted', 'use NotRequired'),
  when(({ pod, securityContext }) => securityContext?.windowsOptions && new Set([securityContext, pod.securityContext]
    .flatMap((context) => context?.windowsOptions?.hostProcess ?? [])).size > 1,
    'securityContext.windowsOptions.hostProcess', 'conflict', "differs from the pod's", 'keep one of them'),
  when(({ env }) => env?.some(({ valueFrom }) => valueFrom?.fileKeyRef),
    'env', GATED[0], `has a fileKeyRef, which ${GATED[1]}`, 'read the file in the container'),
  checkMemberDetails,
);

function checkMemberDetails(container: Member, report: Report): void {
  const { pod, isInit, name, securityContext, lifecycle } = container;
  if (name.startsWith('$')) checkText(name, DNS_LABEL, ['name'], report);
  checkOperatingSystem(pod, securityContext, report);
  const { runAsUser, runAsNonRoot } = securityContext ?? {};
  if ((runAsUser ?? pod.securityContext?.runAsUser) === 0 && (runAsNonRoot ?? pod.securityContext?.runAsNonRoot)) {
    const message = 'runs as user 0 under runAsNonRoot';
    report(['securityContext'], 'runs-as-root', message, 'set runAsNonRoot to false', 'it never starts');
  }
  if (isInit) checkHostPorts([container], pod, within(report, 'ports'));
  if (isInit && container.restartPolicy !== 'Always') {
    for (const key of SIDECAR_ONLY.filter((field) => container[field])) {
      report([key], 'forbidden', 'is not allowed on an init container', 'remove it, or set restartPolicy: Always');
    }
  }

  const stated = pod.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS;
  const grace = stated < 0 ? 1 : stated;
  for (const hook of ['postStart', 'preStop'] as const) {
    const seconds = lifecycle?.[hook]?.sleep?.seconds ?? 0;
    if (seconds <= grace) continue;
    const message = `(${seconds}) exceeds the pod's grace period of ${grace} seconds`;
    const fix = `set terminationGracePeriodSeconds to ${seconds} or more`;
    report(['lifecycle', hook, 'sleep', 'seconds'], 'out-of-range', message, fix);
  }
  for (const claim of container.resources?.claims ?? []) {
    if (pod.resourceClaims?.some((declared) => declared.name === claim.name)) continue;
    const message = `has ${show(claim.name)}, which the pod lacks`;
    report(['resources', 'claims'], 'missing-reference', message, "add it to the pod's resourceClaims");
  }
}

function checkVolumeUse(container: k8s.Container, volumes: Map<string, k8s.Volume>, report: Report): void {
  for (const list of ['volumeMounts', 'volumeDevices'] as const) {
    container[list]?.forEach((mount, index) => {
      if (volumes.has(mount.name)) return;
      const likely = suggest(mount.name, [...volumes.keys()].slice(0, 100));
      const fix = likely ? `did you mean ${likely}?` : `add ${show(mount.name)} to the pod's volumes`;
      report([list, elementAt(mount, index)], 'missing-reference', 'has no volume of that name', fix);
    });
  }
  container.volumeDevices?.forEach((device, index) => {
    const path = ['volumeDevices', elementAt(device, index)];
    const volume = volumes.get(device.name);
    if (volume && !volume.persistentVolumeClaim && !volume.ephemeral) {
      report(path, 'conflict', 'is not a claim, so it is no block device', 'mount it with volumeMounts');
    }
    if (
      container.volumeMounts?.some(({ name, mountPath }) => name === device.name || mountPath === device.devicePath)
    ) {
      report(path, 'conflict', 'shares its name or its path with a mount', 'keep one of them');
    }
  });
}

/** Under hostNetwork, every port is one of the node's. */
function checkHostPorts(containers: k8s.Container[], { hostNetwork }: k8s.PodSpec, report: Report): void {
  const keyOf = ({ hostPort, containerPort, hostIP, protocol }: k8s.ContainerPort): string | undefined => {
    const port = hostPort || (hostNetwork && containerPort);
    return port ? `hostPort ${hostIP ? `${hostIP}:` : ''}${port}/${protocol || 'TCP'}` : undefined;
  };
  checkUnique(
    containers.flatMap(({ ports }) => ports ?? []),
    keyOf,
    [],
    report,
  );
}

function isHostProcess({ securityContext }: k8s.Container, pod: k8s.PodSpec): boolean | undefined {
  return securityContext?.windowsOptions?.hostProcess ?? pod.securityContext?.windowsOptions?.hostProcess;
}

function checkHostProcess(container: k8s.Container, pod: k8s.PodSpec, report: Report): void {
  const path = ['securityContext', 'windowsOptions', 'hostProcess'];
  if (!isHostProcess(container, pod)) {
    report(path, 'conflict', 'is off, and on in another container', 'set it for all containers or none');
  } else if (!pod.hostNetwork) {
    report(path, 'conflict', "needs the node's network", "set the pod's hostNetwork to true");
  }
}
