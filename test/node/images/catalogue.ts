import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Image, ImageStore } from './store';
import { BUILDKIT_IMAGE } from '../../../src/upstream';
import { BUILD } from '../machine/root';

const RUNNER_USER = 1001;

/** The folders of the programs that come from conda-forge. */
export type Programs = Record<'kubernetes' | 'runner' | 'buildx', string>;

/** Writes the stand-in images into a node's folder. The registry ignores an image's host, and mostly its tag. */
export function writeImages(folder: string, { kubernetes, runner: runnerFolder, buildx }: Programs) {
  const store = new ImageStore(join(folder, 'images'));
  const [debian, busybox, externals, dockerClient, dockerDaemon, registry] = [
    'debian',
    'busybox',
    'externals',
    'docker-client',
    'docker-daemon',
    'registry',
  ].map((name) => store.builtLayer(name));
  const plugins = store.layer({
    '/usr/local/libexec/docker/cli-plugins/docker-buildx': readFileSync(join(buildx, 'docker-buildx')),
  });

  const publicCa = readFileSync(join(folder, 'public.crt'));
  const systemCas = store.layer({
    '/etc/ca-certificates.conf': 'public.crt\n',
    '/etc/ssl/certs/ca-certificates.crt': publicCa,
    '/usr/share/ca-certificates/public.crt': publicCa,
  });
  const imageCa = readFileSync(join(folder, 'image.crt'));
  const addedCa = store.layer({
    '/etc/ssl/certs/ca-certificates.crt': `${publicCa}${imageCa}`,
    '/usr/local/share/ca-certificates/image.crt': imageCa,
  });

  const owners = [`--owner=${RUNNER_USER}`, '--group=123'];
  const hooks = { '/home/runner/k8s/index.js': 'K8S_HOOK', '/home/runner/k8s-novolume/index.js': 'K8S_NOVOLUME_HOOK' };
  const home = [
    store.layer({ '/home/runner/.profile': '', ...given(hooks) }, RUNNER_USER),
    // The package's own externals have only Node 16.
    store.copiedLayer(runnerFolder, '/home/runner', [...owners, '--mode=755', '--exclude=./externals']),
    store.copiedLayer(runnerFolder, '/home/runner', [...owners, '--mode=777', '--no-recursion']),
  ];
  const runnerWith = (dockerGroup: number, files = {}, config = {}): Image => ({
    layers: [
      ...[debian, dockerClient, plugins, externals, ...home],
      store.layer({ ...accounts(dockerGroup), ...without('node', 'nodejs', 'busybox'), ...files }),
      systemCas,
    ],
    config: { User: 'runner', WorkingDir: '/home/runner', Cmd: ['/bin/bash'], ...config },
  });
  const runner = runnerWith(123, {}, { Env: ['RUNNER_MANUALLY_TRAP_SIG=1', 'ACTIONS_RUNNER_PRINT_LOG_TO_STDOUT=1'] });

  // The real image is Alpine. Debian's BusyBox, as a shell, prefers its own commands to those on the PATH.
  const dindFiles = store.layer({
    ...without('bash', 'curl', 'node', 'nodejs', 'perl', 'sudo'),
    '/usr/bin/sh': readFileSync(join(BUILD, 'root/usr/bin/busybox')),
    '/etc/containerd/docker.toml': 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n',
    '/usr/local/bin/dockerd-entrypoint.sh': script('dockerd-entrypoint.sh'),
    '/usr/local/sbin/runc': script('runc.sh'),
  });
  const dind = {
    layers: [debian, dockerClient, plugins, dockerDaemon, systemCas, dindFiles],
    config: {
      Entrypoint: ['dockerd-entrypoint.sh'],
      Env: ['DOCKER_TLS_CERTDIR=/certs'],
      Volumes: { '/var/lib/docker': {} },
    },
  };
  // This image is Alpine too. REGISTRY_BINARY takes the place of Debian's release 2.8.
  const registryFiles = store.layer({
    ...without('bash', 'curl', 'node', 'nodejs', 'perl', 'sudo'),
    '/usr/bin/sh': readFileSync(join(BUILD, 'root/usr/bin/busybox')),
    '/usr/bin/registry': '#!/bin/sh\nexec docker-registry "$@"\n',
    ...given({ '/usr/bin/registry': 'REGISTRY_BINARY' }),
  });
  const subordinateIds = 'rootless:100000:65536\n';
  const rootlessAccount = store.layer({
    '/etc/passwd': 'root:*:0:0::/root:/bin/sh\nrootless:*:1000:1000::/home/rootless:/bin/sh\n',
    '/etc/subuid': subordinateIds,
    '/etc/subgid': subordinateIds,
  });
  const buildKit = [
    ...[debian, dockerDaemon, systemCas],
    store.layer({
      ...without('bash', 'curl', 'node', 'nodejs', 'perl', 'sudo'),
      ...given({ '/usr/bin/buildkitd': 'BUILDKITD_BINARY', '/usr/bin/buildctl': 'BUILDCTL_BINARY' }),
      '/usr/bin/sh': readFileSync(join(BUILD, 'root/usr/bin/busybox')),
    }),
  ];
  const buildKitAccount = () => [
    // As in Alpine. Debian's own work only in a privileged container.
    store.capableLayer({ 'usr/bin/newuidmap': 'cap_setuid', 'usr/bin/newgidmap': 'cap_setgid' }),
    store.layer({
      '/etc/passwd': 'root:*:0:0::/root:/bin/sh\nuser:*:1000:1000::/home/user:/bin/sh\n',
      '/etc/subuid': 'user:100000:65536\n',
      '/etc/subgid': 'user:100000:65536\n',
    }),
    store.layer({ '/home/user/.local/tmp/.keep': '', '/run/user/1000/.keep': '' }, 1000),
  ];
  const controller = (variables: Record<string, string>): Image => ({
    layers: [busybox, systemCas, store.layer({ '/etc/passwd': '', ...given(variables) })],
    config: { User: '65532:65532', Entrypoint: ['/manager'] },
  });
  const job = { layers: [debian, systemCas], config: { Cmd: ['bash'] } };

  store.publish({
    pause: { layers: [busybox], config: { Cmd: ['sleep', 'inf'] } },
    'library/busybox': { layers: [busybox], config: { Cmd: ['sh'] } },
    'library/httpd': {
      layers: [busybox, store.layer({ '/www/index.html': 'served\n' })],
      config: { Cmd: ['httpd', '-f', '-p', '8000', '-h', '/www'], StopSignal: 'SIGKILL' },
    },
    'acme/ci-tools': {
      layers: [
        busybox,
        store.layer({
          '/tools/greet/1.0.0/x64/greet': '#!/bin/sh\necho hello\n',
          '/tools/greet/1.0.0/x64.complete': '',
        }),
      ],
      config: {},
    },
    'library/debian': job,
    'private/job': job,
    'library/docker': dind,
    'library/registry': { layers: [debian, registry, systemCas, registryFiles], config: { Entrypoint: ['registry'] } },
    'rootless/docker': { layers: [...dind.layers, rootlessAccount], config: { ...dind.config, User: 'rootless' } },
    [BUILDKIT_IMAGE]: {
      layers: [...buildKit, ...(process.env.BUILDKITD_BINARY ? buildKitAccount() : [])],
      config: {
        User: '1000:1000',
        Entrypoint: ['rootlesskit', 'buildkitd'],
        Env: [
          ...['HOME=/home/user', 'USER=user', 'XDG_RUNTIME_DIR=/run/user/1000', 'TMPDIR=/home/user/.local/tmp'],
          'BUILDKIT_HOST=unix:///run/user/1000/buildkit/buildkitd.sock',
        ],
      },
    },
    // What `docker buildx create` runs. The node may change no cgroup, so it too has the wrapped runc.
    'moby/buildkit': {
      layers: [...buildKit, store.layer({ '/usr/local/sbin/runc': script('runc.sh') })],
      config: { Entrypoint: ['buildkitd'], Volumes: { '/var/lib/buildkit': {} } },
    },
    kubectl: {
      layers: [debian, store.layer({ '/usr/local/bin/kubectl': readFileSync(join(kubernetes, 'kubectl')) })],
      config: { Entrypoint: ['kubectl'] },
    },

    'actions/actions-runner': runner,
    'private/runner': runner,
    'no-docker/runner': { ...runner, layers: runner.layers.filter((layer) => layer !== dockerClient) },
    'self-starting/runner': runnerWith(123, {}, { Entrypoint: ['/home/runner/bin/Runner.Listener', 'run'], Cmd: [] }),
    'no-trap/runner': runnerWith(123),
    'own-ca/runner': { ...runner, layers: [...runner.layers, addedCa] },
    'no-ca-bundle/runner': { ...runner, layers: runner.layers.filter((layer) => layer !== systemCas) },
    'summerwind/actions-runner': runnerWith(
      121,
      {
        '/usr/local/libexec/docker/cli-plugins/.wh.docker-buildx': '',
        '/usr/bin/entrypoint.sh': script('legacy-entrypoint.sh'),
        '/etc/arc/hooks/job-started.sh': script('legacy-hooks.sh'),
        '/etc/arc/hooks/job-completed.sh': script('legacy-hooks.sh'),
      },
      { Entrypoint: ['/bin/bash', '-c'], Cmd: ['entrypoint.sh'], Env: ['HOME=/home/runner'], WorkingDir: '/' },
    ),
    'evryfs/github-actions-runner': runnerWith(
      121,
      { '/entrypoint.sh': script('garo-entrypoint.sh') },
      { Entrypoint: ['/entrypoint.sh'], Cmd: [] },
    ),

    'actions/gha-runner-scale-set-controller': controller({
      '/manager': 'ARC_BINARY',
      '/ghalistener': 'ARC_LISTENER_BINARY',
    }),
    'summerwind/actions-runner-controller': controller({ '/manager': 'LEGACY_BINARY' }),
    'evryfs/github-actions-runner-operator': controller({ '/manager': 'GARO_BINARY' }),
  });
}

function script(name: string) {
  return readFileSync(join(__dirname, 'scripts', name));
}

/** By their path in an image, those of upstream's files whose variables are set. */
function given(variables: Record<string, string>) {
  const set = Object.entries(variables).filter(([, variable]) => process.env[variable]);
  return Object.fromEntries(set.map(([path, variable]) => [path, readFileSync(process.env[variable]!)]));
}

/** Removes these programs of Debian's, which the real image lacks. */
function without(...programs: string[]) {
  return Object.fromEntries(programs.map((name) => [`/usr/bin/.wh.${name}`, '']));
}

function accounts(dockerGroup: number) {
  return {
    '/etc/passwd': `root:*:0:0::/root:/bin/bash\nrunner:*:${RUNNER_USER}:${RUNNER_USER}::/home/runner:/bin/bash\n`,
    '/etc/group': `root:*:0:\nsudo:*:27:runner\nrunner:*:${RUNNER_USER}:\ndocker:*:${dockerGroup}:runner\n`,
    '/etc/sudoers': '%sudo ALL=(ALL:ALL) NOPASSWD:ALL\n',
  };
}
