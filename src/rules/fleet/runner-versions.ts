import { groupBy } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { SCALE_SET } from '../../fleet/kinds';
import { isA, KubeObject, titlesOf } from '../../fleet/objects';
import { runnerImageOf } from '../../fleet/runner-image';
import { scopeOf } from '../../fleet/scope';
import { compareVersions, OLDEST_RUNNER, runnerVersionOf, variableIn } from '../../upstream';
import { VARIABLES } from '../../upstream/garo';
import { SERVER_KEYS } from '../../upstream/legacy';
import { Finding } from '../finding';

/** An Enterprise Server has limits of its own, which "doctor --github" asks for. */
export function* checkRunnerVersions(fleet: Fleet): Generator<Finding> {
  const isTooOld = (pool: KubeObject): boolean => {
    const version = runnerVersionOf(runnerImageOf(fleet, pool));
    // Only a scale set's runners cannot update themselves.
    const oldest = isA(pool, SCALE_SET) ? OLDEST_RUNNER.takingJobs : OLDEST_RUNNER.registering;
    return !!version && compareVersions(version, oldest) < 0 && isOnGitHubCom(fleet, pool);
  };
  for (const [image, pools] of groupBy(fleet.pools.filter(isTooOld), (pool) => runnerImageOf(fleet, pool))) {
    yield {
      code: 'runner-too-old',
      severity: 'warning',
      objects: pools,
      subject: titlesOf(pools),
      message: `Its image ${image} has the runner ${runnerVersionOf(image)}, to which github.com gives no jobs any more.`,
      fix: 'Use the tag latest, or a release that is under 30 days behind the newest.',
    };
  }
}

function isOnGitHubCom(fleet: Fleet, pool: KubeObject): boolean {
  if (isA(pool, SCALE_SET)) return /^(github\.com\/|$)/.test(scopeOf(pool));
  return fleet.watchersOf(pool).every(({ container }) => {
    const servers = [SERVER_KEYS.enterpriseUrl.toUpperCase(), VARIABLES.apiUrl].map((name) =>
      variableIn(container, name),
    );
    return servers.every((server) => !server || /^https:\/\/(api\.)?github\.com\/?$/.test(server.value ?? ''));
  });
}
