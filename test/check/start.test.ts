import { checkFiles, deployment, RUNNER, useFiles, withPod } from '../import/support';
import { describeWith } from '../support/needs';
import { shared } from '../support/paths';

const { write } = useFiles();
const findingsIn = (paths) => checkFiles(paths, {}).findings.map(({ severity, code }) => `${severity} ${code}`);

const dind = { containerMode: { type: 'dind' } };
const pod = (securityContext, runner = {}) => ({ securityContext, containers: [{ ...RUNNER, ...runner }] });
const app = { github_app_id: '1', github_app_installation_id: '2', github_app_private_key: 'key' };

test.each([
  ['error runner-user', withPod(pod({ runAsNonRoot: true }))],
  ['warning runner-user', withPod(pod({ runAsNonRoot: true }, { image: 'acme/runner' }))],
  ['error docker-user', withPod(pod({ runAsUser: 1001 }), dind)],
  ['error docker-user', deployment({ securityContext: { runAsUser: 1000 } })],
  ['warning half-sized', withPod(pod({}, { resources: { limits: { cpu: '4' } } }), dind)],
  ['warning half-sized', deployment({ dockerdContainerResources: { limits: { cpu: '4' } } })],
  ['warning half-sized', deployment({ resources: { limits: { cpu: '4' } } })],
  ['error no-daemon', deployment({ dockerdWithinRunnerContainer: true })],
  [
    'warning enterprise-app',
    withPod(pod({}), { githubConfigUrl: 'https://github.com/enterprises/a', githubConfigSecret: app }),
  ],
])('%s (%#)', (finding, content) => {
  expect(findingsIn(write({ 'values.yaml': content }).paths)).toContain(finding);
});

describeWith(['shared'], 'in the faults that were found', () => {
  test.each([
    ['hooks-without-rights', 'error hook-rights'],
    ['read-only-root', 'error read-only-runner'],
    ['runner-as-root', 'error runner-user'],
    ['shared-docker-storage', 'warning shared-docker-storage'],
    ['webhook-pools-same-labels', 'warning rival-webhook-pools'],
  ])('%s is an %s', (name, finding) => {
    expect(findingsIn([shared('cases', 'faults', `${name}.yaml`)])).toContain(finding);
  });
});
