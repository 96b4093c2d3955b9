/* eslint-disable import/no-extraneous-dependencies, import/no-unresolved -- imports the package as users do */
import * as pulumi from '@pulumi/pulumi';
import * as runners from 'cdk8s-actions-runners/pulumi';

const { CaCertificate, GitHubAuth, GitHubScope } = runners;
const { serverUrl, isLegacy, image, token, ca, template } = new pulumi.Config().requireObject<any>('fleet');
const common = {
  image,
  namespace: 'ci',
  github: GitHubScope.organization('acme', { serverUrl }),
  auth: token ? GitHubAuth.token(token) : GitHubAuth.fromSecretName('own'),
};

if (isLegacy) {
  const controller = runners.LegacyController.fromAttributes({ namespace: 'arc', serverUrl });
  new runners.RunnerDeployment('linux', { ...common, controller, template });
} else {
  const attributes = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
  new runners.RunnerScaleSet('linux', {
    ...common,
    controller: runners.ScaleSetController.fromAttributes(attributes),
    caCertificate: ca ? CaCertificate.fromPem(ca) : CaCertificate.fromConfigMap('own'),
    minRunners: 1,
  });
}
