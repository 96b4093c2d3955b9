/* eslint-disable import/no-extraneous-dependencies, import/no-unresolved -- imports the package as users do */
import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { ApiObject, Chart } from 'cdk8s';
import * as runners from 'cdk8s-actions-runners/pulumi';

const { ContainerMode, GitHubAuth, GitHubScope, WebhookCertificate } = runners;
const config = new pulumi.Config();
const serverUrl = config.require('serverUrl');
const token = config.requireSecret('token');
const tag = config.require('tag');
const note = pulumi.secret('a confidential note');
const options = { provider: new k8s.Provider('cluster') };

const namespace = new k8s.core.v1.Namespace('ci', { metadata: { name: 'ci' } }, options);
const certificate = { 'tls.crt': config.require('cert'), 'tls.key': config.requireSecret('key') };
const serving = new k8s.core.v1.Secret(
  'serving',
  { metadata: { namespace: namespace.metadata.name }, stringData: certificate },
  options,
);
const inCi = { namespace: namespace.metadata.name, createNamespace: false };

const arc = new runners.ScaleSetController('arc', { includeCrds: false }, options);
const legacy = new runners.LegacyController(
  'legacy',
  {
    ...inCi,
    includeCrds: false,
    serverUrl,
    auth: GitHubAuth.token(token),
    webhookCertificate: WebhookCertificate.fromSecret({
      secretName: serving.metadata.name,
      caBundle: certificate['tls.crt'],
    }),
    syncPeriod: '5s',
  },
  options,
);
const garoCrd = new runners.RunnerCrds('garo-crd', { group: 'garo' }, options);
const garo = new runners.GaroOperator(
  'garo',
  { serverUrl, includeCrds: false, env: { NOTE: note } },
  { ...options, dependsOn: garoCrd },
);

const pool = (name: string) => ({
  ...inCi,
  github: GitHubScope.repository('acme', name, { serverUrl }),
  auth: GitHubAuth.token(token),
  image: config.getSecret('image') ?? `${name}:${tag}`,
  // A resource's id is unknown until it exists.
  env: { ORIGIN: namespace.id },
});
const containerMode = tag === '1' ? ContainerMode.kubernetes({ jobPod: { env: { A: 'a' } } }) : ContainerMode.dind();

const scaled = new runners.RunnerScaleSet(
  'scaled',
  { ...pool('scaled'), controller: arc, minRunners: 1, containerMode, serviceAccountAnnotations: { note } },
  options,
);
new runners.RunnerDeployment('deployed', { ...pool('deployed'), controller: legacy }, options);
new runners.RunnerSet('stateful', { ...pool('stateful'), controller: legacy }, options);
new runners.GaroRunnerPool(
  'lasting',
  // The guards learn only a plain namespace, and they must know a garo pool to refuse its last pod.
  { ...pool('lasting'), namespace: 'ci', controller: garo, maxRunners: 2, reconciliationPeriod: '2s' },
  options,
);

new runners.Cdk8sChart(
  'chart',
  {
    inputs: { runsOn: scaled.runsOn, note },
    define: (app, data) =>
      new ApiObject(new Chart(app, 'Chart', { namespace: 'ci' }), 'Notes', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'notes' },
        data,
      }),
  },
  options,
);
