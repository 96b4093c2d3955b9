import { troubleOf } from './pod-checks';
import { Survey } from './survey';
import { CACHE_COMPONENT, isCache } from '../../fleet/caches';
import { POD } from '../../fleet/kinds';
import { target, titleOf } from '../../fleet/objects';
import { labelOf } from '../../fleet/owners';
import { Finding } from '../../rules/finding';
import { selects } from '../../upstream';

export function* checkCaches(survey: Survey): Generator<Finding> {
  for (const cache of survey.workloads.filter(isCache)) {
    if (cache.status?.readyReplicas > 0) continue;
    const consequence =
      labelOf(cache, 'app.kubernetes.io/component') === CACHE_COMPONENT.registry
        ? 'jobs pull each image from its registry'
        : 'pools with Docker build without it, and the others cannot build';
    const detail = survey.fleet
      .all(POD)
      .filter(
        ({ metadata }) =>
          metadata.namespace === cache.metadata.namespace && selects(cache.spec.selector, metadata.labels),
      )
      .map(troubleOf)
      .find(Boolean)?.detail;
    const [type, name, ...namespace] = target(cache);
    yield {
      code: 'cache-down',
      severity: 'warning',
      subject: titleOf(cache),
      message: `The cache has no ready pod, so ${consequence}${detail ? `: ${survey.quote(detail)}` : '.'}`,
      fix: "Check that its claim is bound and its volume is not full. Its pod's events and log give the reason.",
      commands: [
        survey.kubectl.command('describe', ...target(cache)),
        survey.kubectl.command('logs', `${type}/${name}`, ...namespace, '--tail=50'),
      ],
    };
  }
}
