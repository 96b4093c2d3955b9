import { ChildProcess, execFileSync, spawn } from 'node:child_process';
import { closeSync, cpSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { useStage } from './stage';
import { parseDocuments } from '../../../src/manifests';
import { samplesIn } from '../../docs/pages';
import { freePort } from '../../support/free-port';

const ANY_OBJECT = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** Argo CD's own CRDs are not in this repository. It needs no more of them than this. */
const crdOf = (kind: string, plural = `${kind.toLowerCase()}s`) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.argoproj.io` },
  spec: {
    group: 'argoproj.io',
    scope: 'Namespaced',
    names: { kind, plural },
    versions: [{ name: 'v1alpha1', served: true, storage: true, schema: { openAPIV3Schema: ANY_OBJECT } }],
  },
});

const named = (name: string) => ({ name, namespace: 'argocd', labels: { 'app.kubernetes.io/part-of': 'argocd' } });
const SETTINGS = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: named('argocd-cm') },
  { apiVersion: 'v1', kind: 'Secret', metadata: named('argocd-secret'), stringData: { 'server.secretkey': 'test' } },
  {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: named('default'),
    spec: {
      sourceRepos: ['*'],
      destinations: [{ server: '*', namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    },
  },
];

/** Runs Argo CD's application controller and repo server, with default settings and a repository on disk. */
export function useArgoCd(stage: ReturnType<typeof useStage>) {
  const { api, cluster } = stage;
  const processes: ChildProcess[] = [];
  const repository = () => join(cluster.directory, 'repository');
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: repository(),
      encoding: 'utf8',
    }).trim();

  function launch(binary: string, args: string[], name?: string) {
    const env = {
      ...cluster.env,
      TMPDIR: cluster.directory,
      ARGOCD_BINARY_NAME: name,
      ARGOCD_ASK_PASS_SOCK: join(cluster.directory, 'ask-pass.sock'),
      ARGOCD_FAKE_IN_CLUSTER: 'true',
      ARGOCD_GPG_ENABLED: 'false',
    };
    const log = openSync(process.env.E2E_LOG ?? '/dev/null', 'a');
    processes.push(spawn(binary, args, { cwd: cluster.directory, env, stdio: ['ignore', log, log] }));
    closeSync(log);
  }

  beforeAll(async () => {
    cluster.apply([crdOf('Application'), crdOf('AppProject')]);
    await cluster.waitForCrds();
    cluster.apply(SETTINGS);
    mkdirSync(repository());
    git('init', '--initial-branch=main');

    const { ARGOCD_BINARY, REDIS_BINARY } = process.env as Record<string, string>;
    const [redis, server] = [await freePort(), await freePort()];
    const common = [`--redis=127.0.0.1:${redis}`, '--metrics-port=0'];
    launch(REDIS_BINARY, ['--bind', '127.0.0.1', '--port', `${redis}`, '--save', '']);
    launch(ARGOCD_BINARY, [...common, '--address=127.0.0.1', `--port=${server}`], 'argocd-repo-server');
    const flags = [...common, `--repo-server=127.0.0.1:${server}`, '--namespace=argocd'];
    launch(ARGOCD_BINARY, flags, 'argocd-application-controller');
  });
  afterAll(() => processes.forEach((child) => child.kill('SIGKILL')));

  /** The manual's own Application. */
  const { code } = samplesIn('yaml').find((sample) => sample.code.includes('kind: Application\n'))!;
  const [{ value: application }]: any[] = [...parseDocuments(code, 'the manual')];

  const argo = {
    application,
    /** Commits a folder as `dist`, and has Argo CD look at it. The first commit also creates the Application. */
    push: async (folder: string) => {
      rmSync(join(repository(), 'dist'), { recursive: true, force: true });
      cpSync(folder, join(repository(), 'dist'), { recursive: true });
      git('add', '--all');
      git('commit', '--allow-empty', '--message=Change the fleet');
      application.spec.source.repoURL = `file://${repository()}`;
      const refresh = { metadata: { annotations: { 'argocd.argoproj.io/refresh': 'normal' } } };
      if (!(await api.patch(application, refresh))) await api.create(application);
    },
    /** Waits until the Application's status matches. */
    reports: (expected: object) =>
      stage.until('Argo CD', async () => {
        const { sync, health, conditions, operationState, resources } = (await api.get(application)).status;
        const outOfSync = resources.flatMap((one: any) => (one.status === 'Synced' ? [] : `${one.kind} ${one.name}`));
        const { phase, message } = operationState;
        const seen = { revision: sync.revision, health: health.status, phase, message, conditions, outOfSync };
        expect(seen).toEqual({ ...seen, revision: git('rev-parse', 'HEAD'), ...expected });
        return true;
      }),
    sync: async (folder: string, outOfSync: string[] = []) => {
      await argo.push(folder);
      await argo.reports({ health: 'Healthy', phase: 'Succeeded', outOfSync });
    },
    /** Deletes the Application, and waits until it has gone. */
    remove: async () => {
      await api.delete(application);
      await stage.until('the Application to go', async () => !(await api.get(application)));
    },
  };
  return argo;
}
