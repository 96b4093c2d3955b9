import { checkPodSecurity, ENFORCE_LABEL } from '../../src/rules/pod-security';
import { problemsOf } from '../../src/rules/problem';
import { overlay } from '../../src/sources/data';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';

const LEVELS = ['baseline', 'restricted'] as const;
const CONTAINER = {
  name: 'main',
  image: 'main',
  securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
};
const SECCOMP = { seccompProfile: { type: 'RuntimeDefault' } };
const HARDENED = { spec: { securityContext: { runAsNonRoot: true, ...SECCOMP }, containers: [CONTAINER] } };

const spec = (more) => ({ spec: more });
const ofPod = (securityContext) => spec({ securityContext });
const container = (more) => spec({ containers: [overlay(CONTAINER, more)] });
const context = (securityContext) => container({ securityContext });
const appArmor = (profile) => ({
  metadata: { annotations: { 'container.apparmor.security.beta.kubernetes.io/main': profile } },
});

/** Changes to a hardened pod, by the strictest level that it still meets. */
const CHANGES = {
  restricted: [
    {},
    appArmor('localhost/own'),
    context({ capabilities: { add: ['NET_BIND_SERVICE'] } }),
    context({ seLinuxOptions: { type: 'container_t', level: 's0' } }),
    ofPod({ sysctls: [{ name: 'net.ipv4.tcp_rmem', value: '1' }] }),
    overlay(ofPod({ runAsNonRoot: undefined, seccompProfile: undefined }), context({ runAsNonRoot: true, ...SECCOMP })),
    spec({ volumes: [{ name: 'a', emptyDir: {} }] }),
    spec({
      os: { name: 'windows' },
      securityContext: { seccompProfile: undefined },
      containers: [{ name: 'a', image: 'a' }],
    }),
  ],
  baseline: [
    ofPod({ runAsNonRoot: undefined }),
    ofPod({ seccompProfile: undefined }),
    ofPod({ runAsUser: 0 }),
    context({ runAsNonRoot: false }),
    context({ allowPrivilegeEscalation: undefined }),
    context({ capabilities: { drop: ['NET_RAW'] } }),
    context({ capabilities: { add: ['CHOWN'] } }),
    spec({ initContainers: [{ name: 'first', image: 'a' }] }),
    spec({ volumes: [{ name: 'a', nfs: { server: 'a', path: '/' } }] }),
  ],
  privileged: [
    ...['hostNetwork', 'hostPID', 'hostIPC'].map((key) => spec({ [key]: true })),
    spec({ volumes: [{ name: 'a', hostPath: { path: '/a' } }] }),
    spec({ initContainers: [{ name: 'first', image: 'a', securityContext: { privileged: true } }] }),
    appArmor('unconfined'),
    context({ appArmorProfile: { type: 'Unconfined' } }),
    context({ seccompProfile: { type: 'Unconfined' } }),
    context({ capabilities: { add: ['NET_RAW'] } }),
    context({ seLinuxOptions: { type: 'spc_t' } }),
    overlay(context({ procMount: 'Unmasked' }), spec({ hostUsers: false })),
    ofPod({ sysctls: [{ name: 'net.core.somaxconn', value: '1' }] }),
    container({ ports: [{ containerPort: 80, hostPort: 80 }] }),
    container({ livenessProbe: { tcpSocket: { host: 'a', port: 80 } } }),
    container({ lifecycle: { preStop: { httpGet: { host: 'a', port: 80 } } } }),
  ],
};

const PODS = Object.entries(CHANGES).flatMap(([met, changes]) =>
  changes.flatMap((change, index) =>
    LEVELS.map((level) => ({
      name: `${met}-${index}-in-${level}`,
      level,
      template: JSON.parse(JSON.stringify(overlay(HARDENED, change))),
      isRefused: met === 'privileged' || (met === 'baseline' && level === 'restricted'),
    })),
  ),
);
const namesOf = (pods: typeof PODS) => pods.map(({ name }) => name);
const REFUSED = namesOf(PODS.filter(({ isRefused }) => isRefused));

test('a pod is refused by the levels that it does not meet', () => {
  const isReported = ({ level, template }) => problemsOf((report) => checkPodSecurity(level, template, report)).length;
  expect(namesOf(PODS.filter(isReported))).toEqual(REFUSED);
});

describeWith(['cluster'], 'an API server', () => {
  const cluster = useControlPlane();

  test('refuses the same pods, for the same reason', () => {
    const object = (kind, metadata, more = {}) => ({ apiVersion: 'v1', kind, metadata, ...more });
    cluster.apply(
      LEVELS.flatMap((name) => [
        object('Namespace', { name, labels: { [ENFORCE_LABEL]: name } }),
        object('ServiceAccount', { name: 'default', namespace: name }),
      ]),
    );
    const pods = PODS.map(({ name, level, template }) =>
      object('Pod', { ...template.metadata, name, namespace: level }, { spec: template.spec }),
    );
    const { stdout, stderr } = cluster.tryKubectl(['create', '--dry-run=server', '-o', 'name', '-f', '-'], pods);
    expect([...stderr.matchAll(/"([\w-]+)" is forbidden: violates PodSecurity/g)].map(([, name]) => name)).toEqual(
      REFUSED,
    );
    expect(stdout.trim().split('\n')).toHaveLength(PODS.length - REFUSED.length);
  });
});
