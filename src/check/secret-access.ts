import { CheckedRelease } from './checked';
import { nearestTo } from './nearest';
import { Pool } from './pools';
import { show } from '../rules/problem';
import { LEGACY_CONTROLLER } from '../sources/charts/legacy-controller';
import { SCALE_SET_CONTROLLER } from '../sources/charts/scale-set-controller';
import { markerIn } from '../sources/markers';
import { runnerOf } from '../upstream';
import { containerModeOf, REQUIRE_CONTAINER_VARIABLE, requiresJobContainer } from '../upstream/scale-set';

/** Warns of credentials within the reach of a Kubernetes-mode runner, which may read every Secret in its namespace. */
export function checkSecretAccess(pools: Pool[], releases: CheckedRelease[]): void {
  const [legacy, scaleSet] = [LEGACY_CONTROLLER, SCALE_SET_CONTROLLER].map((chart) =>
    releases
      .filter(({ release }) => release.chart === chart)
      .map(({ release, values }) => ({
        file: release.origin.file,
        namespace: values.namespaceOverride || release.namespace,
      })),
  );
  for (const pool of pools) {
    const { family, namespace, template, hasAddedHooks, origin, reporter } = pool;
    const hasOwnHooks = family === 'scale-set' && containerModeOf(template.spec).startsWith('kubernetes');
    if (!hasAddedHooks && !hasOwnHooks) continue;

    const controllers = nearestTo(origin.file, hasAddedHooks ? legacy : scaleSet);
    if (namespace && !markerIn(namespace) && controllers.some((one) => one.namespace === namespace)) {
      reporter.on(origin).warning([], {
        code: 'exposed-credentials',
        message: `the pool runs jobs as pods in its controller's namespace, ${show(namespace)}`,
        consequence: "its runners can read the controller's Secrets",
        fix: 'give the pool a namespace of its own',
      });
    }
    if (hasOwnHooks && !pool.hasVault && !pool.isPartial && !requiresJobContainer(runnerOf(template.spec))) {
      reporter.warning(pool.settingAt(['spec', 'containers']), {
        code: 'exposed-credentials',
        message: "let a job without a container run in the runner's pod",
        consequence: "any step can read the pool's GitHub credentials",
        fix: `set ${REQUIRE_CONTAINER_VARIABLE} to "true", or keep the credentials in a vault`,
      });
    }
  }
}
