import type { Case } from './generate';

// Rules that take several fields at once, which generated props seldom meet, and the edges of others.

const pod = (spec: object, metadata?: object) => ({ template: { metadata, spec } });
const runner = (fields: object, spec: object = {}, metadata?: object) =>
  pod({ containers: [{ name: 'runner', ...fields }], ...spec }, metadata);
const of =
  (construct: string) =>
  (props: object): Case => ({ construct, props });
const [scaleSet, deployment, set, garo] = ['RunnerScaleSet', 'RunnerDeployment', 'RunnerSet', 'GaroRunnerPool'].map(of);
const [controller, legacy, operator] = ['ScaleSetController', 'LegacyController', 'GaroOperator'].map(of);

const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/runner';
const side = (fields: object) => ({ name: 'side', image: 'side', ...fields });
const cpu = (amount: string, list = 'requests') => ({ resources: { [list]: { cpu: amount } } });
const sleep = (seconds: number) => ({ lifecycle: { preStop: { sleep: { seconds } } } });
const sysctl = (name: string) => ({ securityContext: { sysctls: [{ name, value: '1' }] } });
const hostProcess = (value: boolean) => ({ securityContext: { windowsOptions: { hostProcess: value } } });
const aliases = { hostAliases: ['a', 'b'].map((name) => ({ ip: '10.0.0.1', hostnames: [name] })) };
const device = { volumeDevices: [{ name: 'disk', devicePath: '/dev/disk' }] };
const disk = { volumes: [{ name: 'disk', persistentVolumeClaim: { claimName: 'disk' } }] };
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const divisor = (value: string) => ({
  env: [{ name: 'A', valueFrom: { resourceFieldRef: { resource: 'limits.memory', divisor: value } } }],
});
const onNode = (values: string[]) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values }] }],
      },
    },
  },
});
const spreadByApp = {
  topologySpreadConstraints: [
    {
      ...{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' },
      ...{ labelSelector: { matchLabels: { app: 'a' } }, matchLabelKeys: ['app'] },
    },
  ],
};
const server = (options: object) =>
  legacy({ webhookServer: { secret: { $: 'WebhookSecret', fromValue: 'a' }, ...options } });
const jobPod = (options: object) =>
  scaleSet({ containerMode: { $: 'ContainerMode', kubernetes: { jobPod: options } } });
const resizes = { resizePolicy: [{ resourceName: 'cpu', restartPolicy: 'RestartContainer' }] };

export const GATED = runner(
  { env: [{ name: 'A', valueFrom: { fileKeyRef: { volumeName: 'env', path: 'a.env', key: 'A' } } }] },
  { volumes: [{ name: 'env', emptyDir: {} }] },
);

/** Props whose objects or pods the server refuses, each with words that synthesis must use. */
// prettier-ignore
export const REFUSED: [string, Case][] = [
  ["sleep.seconds (45) exceeds the pod's grace period of 30", scaleSet({ ...runner(sleep(45)), drainTimeoutMinutes: 0 })],
  ['grace period of 10', controller(pod({ containers: [{ name: 'manager', ...sleep(11) }] }))],
  ['since hostNetwork is set', garo(pod({ hostNetwork: true, ...sysctl('net/ipv4/ip_forward') }))],
  ['since hostIPC is set', set(pod({ hostIPC: true, ...sysctl('kernel.shmmax') }))],
  ['"hostPort 80/TCP" twice', scaleSet(pod({ hostNetwork: true, containers: [
    { name: 'runner', ports: [{ containerPort: 80 }] }, side({ ports: [{ containerPort: 80 }] })] }))],
  ['nodeName does not go with schedulingGates', scaleSet(pod({ nodeName: 'a', schedulingGates: [{ name: 'a' }] }))],
  ['priority comes from a PriorityClass', operator(pod({ priority: 10 }))],
  ['preemptionPolicy comes from a PriorityClass', scaleSet(pod({ preemptionPolicy: 'Never' }))],
  ['overhead comes from a RuntimeClass', jobPod(pod({ overhead: { cpu: '1' } }))],
  ['is never restarted', jobPod(pod({ containers: [{ name: '$job', ...resizes }] }))],
  ['is never restarted', scaleSet({ listenerTemplate: { spec: { containers: [{ name: 'listener', ...resizes }] } } })],
  ['needs a user namespace', deployment(runner({ securityContext: { procMount: 'Unmasked' } }))],
  ['volumeDevices do not go with hostUsers', scaleSet(runner(device, { ...disk, hostUsers: false }))],
  ['is not a claim', scaleSet(runner(device, { volumes: [{ name: 'disk' }] }))],
  ['with a mount', scaleSet(runner({ ...device, volumeMounts: [{ name: 'disk', mountPath: '/disk' }] }, disk))],
  ["needs the node's network", scaleSet(runner(hostProcess(true)))],
  ["differs from the pod's", scaleSet(runner(hostProcess(false), hostProcess(true)))],
  ['is off, and on in another', scaleSet(runner(hostProcess(true), { hostNetwork: true, initContainers: [side({})] }))],
  ['hostPID is not allowed in a windows pod', scaleSet({ os: 'windows', image: 'a', ...pod({ hostPID: true }) })],
  ['less than the containers ask for', scaleSet(runner(cpu('600m'), {
    ...cpu('1'), initContainers: [side({ restartPolicy: 'Always', ...cpu('600m', 'limits') })] }))],
  ['less than the containers ask for', scaleSet(runner(cpu('2'), cpu('1', 'limits')))],
  ["exceeds the pod's", scaleSet(runner({ resources: { requests: { cpu: '1' }, limits: { cpu: '4' } } }, cpu('2', 'limits')))],
  ['huge pages without cpu or memory', garo({ resources: { limits: { 'hugepages-2Mi': '4Mi' } } })],
  ['divisor ("1024") does not go with', scaleSet(runner(divisor('1024')))],
  ['do not name one node', scaleSet(pod(onNode(['a', 'b'])))],
  ['would select by "app" twice', deployment(pod(spreadByApp, { labels: { app: 'a' } }))],
  ['names no container', set(pod({}, { annotations: { [`${APP_ARMOR}s`]: 'unconfined' } }))],
  ["contradicts the security context's RuntimeDefault", scaleSet(runner(
    { securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } }, {}, { annotations: { [APP_ARMOR]: 'unconfined' } }))],
  ["contradicts the security context's RuntimeDefault",
    controller(pod({}, { annotations: { 'seccomp.security.alpha.kubernetes.io/pod': 'unconfined' } }))],
  ['volumes has "listener-config" twice', scaleSet({ listenerTemplate: { spec: { volumes: [{ name: 'listener-config' }] } } })],
  ['has "a" twice', scaleSet(pod({ volumes: [{ name: 'files', projected: { sources: [
    { secret: { name: 'a', items: [{ key: 'k', path: 'a' }] } }, { configMap: { name: 'a', items: [{ key: 'k', path: 'a' }] } }] } }] }))],
  ['fileKeyRef, which needs a feature gate', scaleSet(GATED)],
  ['rollingUpdate does not go with', set({ updateStrategy: { type: 'OnDelete', rollingUpdate: {} } })],
  ['dataSource differs from dataSourceRef', set({ volumeClaimTemplates: [{ metadata: { name: 'a' }, spec: { ...claim,
    dataSource: { kind: 'PersistentVolumeClaim', name: 'a' }, dataSourceRef: { kind: 'PersistentVolumeClaim', name: 'b' } } }] })],
  ['serviceAnnotations ("a b") is not a valid key', legacy({ metrics: { serviceAnnotations: { 'a b': 'c' } } })],
  ['appProtocol', server({ service: { ports: [{ port: 80, appProtocol: 'h t' }] } })],
];

/** What synthesis refuses outside the tables of rules. */
// prettier-ignore
export const REFUSED_ELSEWHERE: [string, Case][] = [
  ['workloadRef is unknown to Kubernetes 1.34', operator(pod({ workloadRef: { name: 'a', podGroup: 'a' } }))],
  ['replicas (8589934592) is out of range', controller({ replicas: 2 ** 33 })],
  ['selector is empty', controller({ selector: { team: '' } })],
  ['names no container', scaleSet({ objectMetadata: { autoscalingListener: { annotations: { [APP_ARMOR]: '' } } } })],
  ['needs the type LoadBalancer',
    legacy({ annotations: { 'service.beta.kubernetes.io/load-balancer-source-ranges': '10.0.0.0/8' } })],
];

/** A Pod may have these twice, and a scale set may not. */
export const REPEATED_KEYS: [string, object][] = [
  ['hostAliases has "10.0.0.1" twice', aliases],
  ['imagePullSecrets has "a" twice', { imagePullSecrets: [{ name: 'a' }, { name: 'a' }] }],
  ['env has "A" twice', { initContainers: [side({ env: [{ name: 'A' }, { name: 'A' }] })] }],
];

/** Props that look odd, and that the server takes. */
// prettier-ignore
export const TAKEN: [string, Case][] = [
  ...[controller, legacy, operator, jobPod, server].map((make): [string, Case] =>
    ['half a CPU as a number, outside a custom resource', make({ resources: { requests: { cpu: 0.5 } } })]),
  ['a long node name', scaleSet(pod(onNode([`${'a'.repeat(60)}.eu-west-1.compute.internal`])))],
  ['a sleep as long as the grace period', scaleSet(runner(sleep(45), { terminationGracePeriodSeconds: 45 }))],
  ...[controller, deployment, garo].map((make): [string, Case] => ['an IP twice, outside a scale set', make(pod(aliases))]),
  ['an address with leading zeros', scaleSet(pod({ dnsConfig: { nameservers: ['010.0.0.1'], searches: ['.', '_a.b_c.'] } }))],
  ['a divisor in a smaller unit', scaleSet(runner(divisor('1024Ki')))],
  ['a key to match that the pod lacks', scaleSet(pod(spreadByApp))],
  ['an init container that fits beside no other', scaleSet(runner(cpu('1'), { ...cpu('1'), initContainers: [side(cpu('1'))] }))],
  ['a priority beside its class', scaleSet(pod({ priority: 1, priorityClassName: 'high' }))],
  ['a block device of a claim', set({ ...runner(device), volumeClaimTemplates: [{ metadata: { name: 'disk' }, spec: claim }] })],
  ['restart rules, which it drops', scaleSet(runner({ restartPolicy: 'Never',
    restartPolicyRules: [{ action: 'Restart', exitCodes: { operator: 'In', values: [42] } }] }))],
  ['a token of the default account', garo(pod({ volumes: [
    { name: 'token', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } }] }))],
  ['one port with two protocols', server({ service: { ports: [
    { name: 'a', port: 443 }, { name: 'b', port: 443, protocol: 'UDP' }] } })],
];

export const TIME_ZONES = [
  ...[
    'UTC',
    'Utc',
    'utc',
    'GMT',
    'EST',
    'CET',
    'PST',
    'Pst',
    'IST',
    'JST',
    'ACT',
    'CEST',
    'Local',
    '+01:00',
    'UTC+1',
    '',
  ],
  ...[
    'PST8PDT',
    'Etc/GMT+1',
    'Etc/Gmt+1',
    'US/Pacific',
    'Us/Pacific',
    'US/Pacific-New',
    'SystemV/EST5',
    'Australia/ACT',
  ],
  ...['Asia/Kolkata', 'Asia/KOLKATA', 'Europe/Kyiv', 'Europe/Kiev', 'Brazil/DeNoronha', 'Brazil/Denoronha', 'W-SU'],
  ...Intl.supportedValuesOf('timeZone').filter((name) => !/^\w+\/[A-Z][a-z]+(_[A-Z][a-z]+)?$/.test(name)),
];
