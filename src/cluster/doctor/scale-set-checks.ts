import { Survey } from './survey';
import { groupBy } from '../../fleet/collections';
import { LISTENER, SCALE_SET } from '../../fleet/kinds';
import { isTerminating, KubeObject, target, titleOf } from '../../fleet/objects';
import { runnerGroupOf } from '../../fleet/scale-sets';
import { scopeOf } from '../../fleet/scope';
import { Finding } from '../../rules/finding';
import { REGISTERED, SCOPE_LABELS } from '../../upstream/scale-set';

/** What an edit of `github` or `runnerGroup` leaves behind. */
export function* checkEditedScaleSets(survey: Survey): Generator<Finding> {
  const present = survey.fleet.all(LISTENER).filter((listener) => !isTerminating(listener));
  const listenersByPool = groupBy(present, (listener) => survey.poolOf(listener));
  for (const pool of survey.fleet.all(SCALE_SET).filter((candidate) => !isTerminating(candidate))) {
    const about = { code: 'scale-set-edited', severity: 'error', subject: titleOf(pool) } as const;
    const listeners = listenersByPool.get(pool) ?? [];
    const scope = listeners.map(scopeOf).find((other) => other && other !== scopeOf(pool)) ?? formerOwner(pool);
    const group = pool.metadata.annotations?.[REGISTERED.group]?.toLowerCase();
    if (scope) {
      yield {
        ...about,
        message: `It was registered with ${scope}, and keeps the id of that scale set, but its URL names ${scopeOf(pool)}.`,
        fix: 'Restore the URL with kubectl and in your source. To move, add a pool of another name, and then delete this one.',
      };
    } else if (listeners.length > 1) {
      yield {
        ...about,
        message: `It has ${listeners.length} listeners, which compete for its jobs. An edit of its URL or runner group leaves the old one behind.`,
        fix: 'Delete the listeners. The controller makes one new one, and running jobs go on.',
        commands: [survey.kubectl.command('delete', ...target(...listeners))],
      };
    } else if (group && pool.spec?.runnerGroup && group !== runnerGroupOf(pool)) {
      yield {
        ...about,
        message: `Its scale set is in the runner group ${group}, but it names ${runnerGroupOf(pool)}.`,
        fix: 'Restore the group with kubectl and in your source. To move, add a pool of another name, and then delete this one.',
      };
    }
  }
}

/** The controller shortens the parts of a URL that are over 63 characters. */
function formerOwner(pool: KubeObject): string | undefined {
  const parts = SCOPE_LABELS.flatMap((label) => pool.metadata.labels?.[label]?.toLowerCase() || []);
  const path = scopeOf(pool).replace(/^[^/]*\/(enterprises\/)?/, '');
  const bare = (text: string): string => text.replace(/[-_.]/g, '');
  const isComparable = parts.length > 0 && path.split('/').every((part) => part.length <= 63);
  return isComparable && bare(parts.join('/')) !== bare(path) ? parts.join('/') : undefined;
}
