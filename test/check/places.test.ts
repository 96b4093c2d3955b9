import { autoscaler, Content, deployment, POOL, RUNNER, useFiles, withPod } from '../import/support';

const { check } = useFiles();
const CONTROLLER = { flags: { updateStrategy: 'eventual' } };
const LEGACY = { authSecret: { name: 'github' } };
const inRunner = (more) => withPod({ containers: [{ ...RUNNER, ...more }] });

test.each<[Content, RegExp]>([
  // A setting that has a right place is kept.
  [
    { ...POOL, containerMode: { kubernetesModeServiceAccount: { annotations: { a: 'b' } } } },
    /to resourceMeta\.kubernetesModeServiceAccount$/,
  ],
  [{ ...CONTROLLER, runnerMaxConcurrentReconciles: 5 }, /to flags\.runnerMaxConcurrentReconciles$/],
  [{ ...CONTROLLER, image: { name: 'acme/arc' } }, /in image\.repository/],
  [{ ...LEGACY, image: { registry: 'mirror.example' } }, /start of image\.repository/],
  [deployment({}, { minReplicas: 1 }), /HorizontalRunnerAutoscaler for this pool, as spec\.minReplicas$/],
  [deployment({ maxRunners: 1 }), /HorizontalRunnerAutoscaler for this pool, as spec\.maxReplicas$/],
  [[deployment(), autoscaler({ replicas: 1 })], /minReplicas and maxReplicas$/],
  [{ ...POOL, nodeSelecter: { a: 'b' } }, /did you mean template\.spec\.nodeSelector\?$/],
  [{ ...POOL, autoscaling: { enabled: true, minRunners: 1 } }, /holds: minRunners to minRunners$/],
  [inRunner({ limits: { cpu: '1' } }), /to template\.spec\.containers\[runner]\.resources\.limits$/],
  [inRunner({ securityContext: { fsGroup: 1 } }), /to template\.spec\.securityContext\.fsGroup$/],
  [
    withPod({ securityContext: { privileged: true } }),
    /to template\.spec\.containers\[]\.securityContext\.privileged$/,
  ],
  // Of several keys with its name, it gets the related one.
  [withPod({ annotations: { a: 'b' } }), /to template\.metadata\.annotations$/],
  [withPod({ image: 'a' }), /to template\.spec\.containers\[]\.image$/],
  [{ ...POOL, listenerTemplate: { nodeSelector: { a: 'b' } } }, /to listenerTemplate\.spec\.nodeSelector$/],
  [deployment({}, { labels: ['gpu'] }), /^merge it into spec\.template\.spec\.labels,/],
  [{ ...POOL, template: { resources: { limits: { cpu: '1' } } } }, /to template\.spec\.containers\[]\.resources$/],
  [{ ...POOL, labels: ['gpu'] }, /in scaleSetLabels$/],
  // Or none.
  [{ ...CONTROLLER, serviceAccount: { labels: { a: 'b' } } }, /^remove it$/],
  [{ ...LEGACY, podDisruptionBudget: { create: true } }, /^remove it$/],
  [{ ...LEGACY, githubWebhookServer: { enabled: true, hostNetwork: true } }, /^remove it$/],
  [{ ...POOL, containerMode: { type: 'dind', name: 'docker' } }, /^remove it$/],
])('the fix for %j is %s', (content, fix) =>
  expect(check(content).map((finding) => finding.fix)).toEqual([expect.stringMatching(fix)]),
);

test("a repository's pool is only told that it ignores repositoryNames", () => {
  const scaler = autoscaler({
    metrics: [{ type: 'TotalNumberOfQueuedAndInProgressWorkflowRuns', repositoryNames: ['acme/shop'] }],
  });
  const ofRepository = deployment({ organization: undefined, repository: 'acme/shop' });
  expect(check([ofRepository, scaler])).toMatchObject([{ severity: 'warning', code: 'no-effect' }]);
  expect(check([deployment(), scaler])).toMatchObject([{ severity: 'error', fix: 'give it without its owner' }]);
});
