import { keysSet } from './formats';
import { containersOf } from './pod-rules';
import { elementAt, Path, Report } from './problem';
import * as k8s from '../k8s';

export type PodSecurityLevel = 'privileged' | 'baseline' | 'restricted';

/** The label by which a Namespace refuses the pods that break a level. */
export const ENFORCE_LABEL = 'pod-security.kubernetes.io/enforce';

/** Reports a path in the pod's template unless a condition is met. */
type Expect = (met: unknown, path: Path, fix?: string) => void;

const BASELINE_CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP'],
  ...['SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];
const RESTRICTED_VOLUME_KEYS = [
  ...['name', 'configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim'],
  ...['projected', 'secret'],
];
const SELINUX_TYPES = ['', 'container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'];
const SAFE_SYSCTL =
  /^(kernel\.shm_rmid_forced|net\.ipv4\.(ip_local_(port_range|reserved_ports)|ip_unprivileged_port_start|ping_group_range|tcp_(syncookies|fin_timeout|keepalive_(time|intvl|probes)|[rw]mem)))$/;
const APP_ARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';

/** Reports, at paths in the template, what a namespace that enforces a Pod Security level of Kubernetes 1.34 refuses. */
export function checkPodSecurity(level: PodSecurityLevel, template: k8s.PodTemplateSpec, report: Report): void {
  if (level === 'privileged') return;
  const expect: Expect = (met, path, fix = 'remove it') => {
    if (!met) report(path, 'pod-security', `breaks the "${level}" Pod Security standard`, fix);
  };
  for (const [key, profile] of Object.entries(template.metadata?.annotations ?? {})) {
    const isConfined = /^($|runtime\/default$|localhost\/)/.test(profile);
    expect(!key.startsWith(APP_ARMOR_PREFIX) || isConfined, ['metadata', 'annotations', key]);
  }
  const inSpec: Expect = (met, path, fix) => expect(met, ['spec', ...path], fix);
  const spec = template.spec ?? { containers: [] };
  checkPod(spec, level === 'restricted', inSpec);
  if (level === 'restricted') checkHardening(spec, inSpec);
}

/** For the spec of a pod whose pool has `podSecurity: 'restricted'`. */
export function checkRestricted(spec: k8s.PodSpec, report: Report): void {
  checkPodSecurity('restricted', { spec }, (path, code, message, fix) =>
    report(path.slice(1), code, message, `${fix}, or do without podSecurity`),
  );
}

/** What neither level allows. */
function checkPod(spec: k8s.PodSpec, isRestricted: boolean, expect: Expect): void {
  for (const key of ['hostNetwork', 'hostPID', 'hostIPC'] as const) expect(!spec[key], [key]);
  spec.volumes?.forEach((volume, index) => {
    for (const key of keysSet(volume)) {
      const isAllowed = isRestricted ? RESTRICTED_VOLUME_KEYS.includes(key) : key !== 'hostPath';
      expect(isAllowed, ['volumes', elementAt(volume, index), key]);
    }
  });
  checkContext(spec.securityContext ?? {}, ['securityContext'], expect);

  const capabilities = isRestricted && !isWindows(spec) ? ['NET_BIND_SERVICE'] : BASELINE_CAPABILITIES;
  for (const [container, at] of containersOf(spec)) {
    const { securityContext: context = {}, ports = [], lifecycle } = container;
    const path = [...at, 'securityContext'];
    checkContext(context, path, expect);
    expect(!context.privileged, [...path, 'privileged']);
    expect(context.procMount !== 'Unmasked', [...path, 'procMount']);
    const forbidden = context.capabilities?.add?.filter((name) => !capabilities.includes(name));
    expect(!forbidden?.length, [...path, 'capabilities', 'add']);
    expect(!ports.some((port) => port.hostPort), [...at, 'ports'], 'remove hostPort');

    const expectOwnHost = (handler: k8s.Probe | undefined, ...keys: Path): void =>
      expect(!handler?.httpGet?.host && !handler?.tcpSocket?.host, [...at, ...keys], 'remove host');
    for (const key of ['livenessProbe', 'readinessProbe', 'startupProbe'] as const) expectOwnHost(container[key], key);
    for (const key of ['postStart', 'preStop'] as const) expectOwnHost(lifecycle?.[key], 'lifecycle', key);
  }
}

function checkContext(context: k8s.PodSecurityContext, path: Path, expect: Expect): void {
  const { type = '', user, role } = context.seLinuxOptions ?? {};
  expect(context.seccompProfile?.type !== 'Unconfined', [...path, 'seccompProfile']);
  expect(context.appArmorProfile?.type !== 'Unconfined', [...path, 'appArmorProfile']);
  expect(SELINUX_TYPES.includes(type) && !user && !role, [...path, 'seLinuxOptions']);
  expect(!context.windowsOptions?.hostProcess, [...path, 'windowsOptions', 'hostProcess']);
  expect(!context.sysctls?.some(({ name }) => !SAFE_SYSCTL.test(name)), [...path, 'sysctls'], 'keep to safe ones');
}

/** What "restricted" asks a pod to say of itself. */
function checkHardening(spec: k8s.PodSpec, expect: Expect): void {
  const expectNotRoot = ({ runAsUser, runAsNonRoot }: k8s.PodSecurityContext, path: Path): void => {
    expect(runAsUser !== 0, [...path, 'runAsUser'], 'use a user other than 0');
    expect(runAsNonRoot !== false, [...path, 'runAsNonRoot'], 'set it to true');
  };
  const ofPod = spec.securityContext ?? {};
  expectNotRoot(ofPod, ['securityContext']);

  for (const [{ securityContext: context = {} }, at] of containersOf(spec)) {
    const path = [...at, 'securityContext'];
    expectNotRoot(context, path);
    expect((context.runAsNonRoot ?? ofPod.runAsNonRoot) !== undefined, [...path, 'runAsNonRoot'], 'set it to true');
    if (isWindows(spec)) continue;
    const seccomp = context.seccompProfile ?? ofPod.seccompProfile;
    expect(seccomp, [...path, 'seccompProfile'], 'set its type to RuntimeDefault');
    expect(context.allowPrivilegeEscalation === false, [...path, 'allowPrivilegeEscalation'], 'set it to false');
    expect(context.capabilities?.drop?.includes('ALL'), [...path, 'capabilities', 'drop'], 'drop ALL');
  }
}

/** "restricted" excuses a Windows pod from the settings that it may not have. */
function isWindows(spec: k8s.PodSpec): boolean {
  return spec.os?.name === 'windows';
}
