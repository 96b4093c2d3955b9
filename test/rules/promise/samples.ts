// Values for generated props. Each row has a pattern for `Type.field`, values that people use, and near misses that
// are particular to it. The first row that fits wins, and a field with no row gets a plain name or a small number.

export type Row<T> = [RegExp, T[], T[]?];

const LONG = `${'a'.repeat(40)}.${'b'.repeat(40)}`;
const words = (text: string) => text.split(' ');
const row = (field: RegExp, usual: string, odd = ''): Row<string> => [field, words(usual), odd ? words(odd) : []];

/** Slips that any text can have. */
export const SLIPS: ((text: string) => string)[] = [
  () => '',
  () => LONG,
  ...[45, 53, 58, 63, 64].map((length) => () => 'a'.repeat(length)),
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.replace(/[a-z]/, (letter) => letter.toUpperCase()),
  (text) => text.slice(0, -1),
  ...words('- . .b \n _x /x /.. =1 * é :80 %').map((end) => (text: string) => text + end),
  ...['/', '../', '..', '-', '1', ' ', 'a b'].map((start) => (text: string) => start + text),
];
export const ODD_NUMBERS = [-1, 0, 2, 45, 101, 256, 599, 644, 8080, 65536, 2 ** 31 - 1, 2 ** 31, 2 ** 33];

const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io';
const PEM = '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n';
const LABELS = 'team app example.com/pool kubernetes.io/hostname';
const IPS = ['10.0.0.1 10.0.0.2 fd00::1', '010.0.0.1 10.0.0.256 10.0.0 fe80::1%eth0 ::ffff:10.0.0.1 10.0.0.0/8'];
const PROFILES = 'runtime/default unconfined localhost/ci docker/default localhost//ci';

/** A key of a mapping is `Type.field:key`, and its value `Type.field[the key]`. */
// prettier-ignore
export const TEXTS: Row<string>[] = [
  row(/(\.limits|\.requests):key/, 'cpu cpu memory memory ephemeral-storage nvidia.com/gpu hugepages-2Mi',
    'storage gpu hugepages-x hugepages-1Gi kubernetes.io/x requests.example.com/x pods'),
  row(/overhead:key/, 'cpu memory'),
  row(/nnotations:key/, `note example.com/Owner prometheus.io/scrape ${APP_ARMOR}/runner`, [
    `${APP_ARMOR}/manager ${APP_ARMOR}/listener controller.kubernetes.io/pod-deletion-cost kubernetes.io/config.mirror`,
    'seccomp.security.alpha.kubernetes.io/pod container.seccomp.security.alpha.kubernetes.io/runner a/b/c',
    'scheduler.alpha.kubernetes.io/tolerations kubernetes.io/ingress.class',
    'service.beta.kubernetes.io/load-balancer-source-ranges',
  ].join(' ')),
  row(/nnotations\[.*(apparmor|seccomp)/, PROFILES),
  row(/nnotations\[.*cost/, '100 -5 0', '+1 01 2147483648 high'),
  row(/nnotations\[.*ranges/, '10.0.0.0/8,192.0.2.0/24'),
  row(/(abels|[sS]elector):key|LabelKeys|topologyKey|Requirement\.key|Toleration\.key/, LABELS, 'metadata.name a/b/c'),
  row(/matchFields:key/, 'metadata.name', 'spec.unschedulable'),
  row(/nodeName/, `node-1 ${LONG}`),
  row(/Flex.*:key/, 'mode example.com/mode', 'kubernetes.io/mode a.K8s.io'),
  row(/\.env:key|EnvVar\.name|\.prefix|FileKeySelector\.key/, 'A B java.home'),
  row(/counters:key/, 'gha_started_jobs_total'),
  row(/gauges:key/, 'gha_idle_runners'),
  row(/histograms:key/, 'gha_job_startup_duration_seconds'),
  row(/Listener\w+\.labels/, 'repository organization'),

  row(/^ObjectMeta\.name/, 'state disk'),
  row(/^(Volume|VolumeMount|VolumeDevice)\.name|FileKeySelector\.volumeName/, 'cache cache data',
    'work runner tmp var-run dind-sock listener-config'),
  row(/Container\.name/, 'side proxy', 'runner listener manager docker dind $job $redis'),
  row(/Port\.name|\.(port|targetPort)$/, 'http web', 'metrics 80 a-very-long-port-name a--b'),
  row(/[iI]mage$|\.reference/, 'busybox example.com:5000/ci/tools:1.2'),
  row(/mountPath|devicePath|workDir|workingDir|MessagePath|(HostPath|NFS)\w+\.path|certificatePath/, '/cache /data /mnt/x',
    '/tmp /runner /run /home/runner/_work /etc/gha-listener /a/../b'),
  row(/(HTTPGetAction|IngressPath)\.path|listenerPath/, '/ /healthz', '/a//b /a/./b /a%2Fb'),
  row(/\.path|Path(Expr)?$|directory|localhostProfile/, 'a.txt b/c.json'),
  row(/fieldPath/, "metadata.name metadata.uid spec.nodeName status.podIP metadata.labels['app']",
    "metadata.labels metadata.annotations['A.io/b'] metadata.labels['A.io/b'] spec.restartPolicy spec.nodeName['a']"),
  row(/FieldSelector\.apiVersion/, 'v1', 'v2'),
  row(/FieldSelector\.resource/, 'limits.cpu requests.memory limits.ephemeral-storage', 'limits.hugepages-2Mi cpu'),
  row(/ResizePolicy\.resourceName/, 'cpu memory'),
  row(/ResizePolicy\.restartPolicy/, 'NotRequired RestartContainer'),
  row(/Container\.restartPolicy/, 'Always', 'Never OnFailure'),
  row(/Rule\.action/, 'Restart'),
  row(/ExitCodes\.operator|LabelSelectorRequirement\.operator/, 'In NotIn', 'Exists DoesNotExist Gt'),
  row(/recursiveReadOnly/, 'Disabled IfPossible Enabled'),
  row(/seLinuxChangePolicy/, 'Recursive', 'MountOption'),
  row(/Capabilities\./, 'NET_ADMIN ALL', 'CAP_SYS_ADMIN'),
  row(/Sysctl\.name/, 'net.ipv4.ip_forward kernel.shmmax fs/mqueue/msg_max vm.swappiness'),
  row(/runAsUserName/, 'ContainerUser CORP\\ci corp.example.com\\ci', 'a\\b\\c \\ci ... ci@corp CORP\\'),
  row(/PodOS\.name/, 'linux linux windows'),
  row(/\.ip|nameservers|hostIP/, IPS[0], IPS[1]),
  row(/searches|hostnames|\.hosts?$/, 'corp.example.com ci.example.com', '*.example.com . _x.example. 10.0.0.1 a_b'),
  row(/SourceRanges/, '10.0.0.0/8 fd00::/64', '10.0.0.1 10.0.0.0/33 010.0.0.0/08'),
  row(/[mM]edium/, 'Memory'),
  row(/\.iqn|initiatorName/, 'iqn.2001-04.com.example:disk eui.02004567A425678D', 'iqn.2001.example naa.1'),
  row(/Quobyte\w+\.registry/, 'a:7861 a:1,[::1]:2', 'a a:1:2'),
  row(/diskURI/, 'https://example.com/a.vhd /subscriptions/a'),
  row(/signerName/, 'example.com/signer'),
  row(/keyType/, 'ED25519'),
  row(/\.when(Deleted|Scaled)/, 'Retain Delete'),
  row(/Reference\.kind/, 'PersistentVolumeClaim VolumeSnapshot'),
  row(/\.apiGroup$/, 'snapshot.storage.k8s.io'),
  row(/PersistentVolumeClaim\.kind/, 'PersistentVolumeClaim'),
  row(/PersistentVolumeClaim\.apiVersion/, 'v1'),
  row(/finalizers/, 'example.com/keep', 'keep orphan'),
  row(/(minAvailable|maxUnavailable)/, '50%', '101% 1 1.5%'),

  row(/timeZone/, 'UTC Europe/Berlin Asia/Kolkata US/Pacific EST',
    'PST IST CEST Local +01:00 Us/Pacific Asia/KOLKATA Etc/GMT+1 SystemV/EST5 UTC+1'),
  row(/Window\.(start|end)/, '08:00 17:30', '24:00 8:00'),
  row(/startTime/, '2030-01-01T00:00:00Z', '2030-01-01 2030-02-30T00:00:00Z'),
  row(/Time$/, '2030-01-01T08:00:00+01:00', '2030-01-02T24:00:00Z'),
  row(/interval|Timeout$|Delay$|Period$|duration|minTtl/, '30s 5m', '0 1.5m 1d 30'),
  row(/(url|Url|Mirrors?)$/, 'https://example.com'),
  row(/Address$/, ':9090 :9091 :9092', ':8081 :0'),
  row(/\.version/, '0.14.2 0.13.1'),
  row(/kubernetesVersion/, '1.34 1.28'),
  row(/logLevel/, 'info'),
  row(/Gpu\w+\.resourceName/, 'amd.com/gpu'),
  row(/IssuerOptions\.kind/, 'ClusterIssuer'),
  [/caBundle|fromPem|privateKey/, [PEM]],
  row(/(app|installation)Id/, '12'),
  row(/\.token/, 'ghp_0123456789abcdefghijklmnopqrstuvwxyz'),
  row(/./, 'ci tools a1'),
];

// prettier-ignore
export const QUANTITIES: Row<string | number>[] = [
  [/divisor/, ['1', '1m', '1Mi'], [1000, '1024', '1024Ki', '1e3', '0', '2', '1000m']],
  [/\[(cpu|.*\/)/, [1, '2', '500m'], [0.5, '0.0001', '-1', '1e3', '1 core', '1.5', 0]],
  [/./, ['64Mi', '1Gi', '2Gi'], ['3Mi', '1GB', '1gi', '0', '-1Gi', '1.5Gi', 1.5, '100m', 1024]],
];

export const NUMBERS: Row<number>[] = [
  [/nodePort/, [30080, 30443]],
  [/[pP]ort$|\.number/, [80, 7000, 7001]],
  [/[mM]ode$/, [0o644, 0o400]],
  [/xpirationSeconds/, [3600]],
  [/runAs|Group/, [1001, 123]],
  [/mtu/, [1400]],
  [/successThreshold|replicas|minRunners/, [1]],
  [/UpThreshold/, [0.75]],
  [/Down(Threshold|Factor)/, [0.25]],
  [/./, [1, 5, 10, 20]],
];

/** Types of which only one of these fields may be set. */
export const ALTERNATIVES: Record<string, RegExp> = {
  Volume: /^(?!name$)/,
  VolumeProjection: /./,
  EnvVar: /^value/,
  EnvVarSource: /./,
  EnvFromSource: /Ref$/,
  DownwardAPIVolumeFile: /Ref$/,
  Probe: /^(exec|httpGet|tcpSocket|grpc)$/,
  LifecycleHandler: /./,
  PodResourceClaim: /^resourceClaim/,
  IngressBackend: /./,
  ServiceBackendPort: /./,
  DisruptionBudget: /./,
};

/** Fields that change what the rest of a pod may be. */
export const FAR_REACHING = /PodSpec\.(host(Network|IPC|PID|Users)|os|terminationGrace\w+|resources|containers)$/;

/** Fields that the schemas leave optional, and that are mostly needed. */
export const USUAL = new RegExp(
  [
    /(Selector|EnvSource|MapVolumeSource|Projection|ObjectReference|ObjectMeta|DNSConfigOption)\.name$/,
    /secretName$|ExecAction|Container\.image$|volumeClaimTemplate$|Requirement\.values|Toleration\.key|exitCodes/,
    /ClaimSpec\.(accessModes|resources|storageClassName)|VolumeResourceRequirements\.requests|Claim\.(spec|metadata)/,
    /PolicyRule\.(apiGroups|resources)|ProxyConfig\.https|ServerConfig\.url|ServiceBackend\.port|PoolTeam\.groups/,
    /workVolumeClaim$|installationId|AutoscalingOptions\.percentageBusy|containerName|volumeName$|\.spec$|labelSelector/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
