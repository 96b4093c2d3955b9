import { Autoscalers, CheckedObject, CheckedRelease, REWIRED } from './checked';
import { WASTED } from './object';
import { controllersAmong } from '../fleet/controllers';
import { groupBy } from '../manifests/values';
import { Wording } from '../rules/finding';
import { checkAutoscaledPool, checkAutoscalerTarget, LegacyPool } from '../rules/legacy';
import { show } from '../rules/problem';
import { suggest } from '../rules/suggest';
import { pathOfText, valueAt } from '../sources/data';
import { Source } from '../sources/source';
import { AUTOSCALER, POOL_KINDS, SERVERS } from '../upstream/legacy';

/** Checks autoscalers against their pools, and against the legacy controllers among the inputs. */
export function checkAutoscalers(
  objects: CheckedObject[],
  controllers: CheckedRelease[],
  others: Source[],
): Autoscalers {
  const pools = objects.filter(({ object }) => POOL_KINDS.some(({ kind }) => kind === object.kind));
  const byName = groupBy(pools, ({ object }) => object.metadata?.name);
  const paired: Autoscalers = new Map();
  const lack = missingWebhookServer(controllers, others);

  const autoscalers = objects.filter(({ object, isSound }) => isSound && object.kind === AUTOSCALER.kind);
  for (const autoscaler of autoscalers) {
    const { object, reporter } = autoscaler;
    const { kind = 'RunnerDeployment', name } = object.spec.scaleTargetRef ?? {};
    if (!name) continue;
    if (lack && object.spec.scaleUpTriggers?.length) reporter.error('spec.scaleUpTriggers', lack);
    const namesakes = byName.get(name) ?? [];
    const fitting = namesakes.filter((pool) => pool.object.kind === kind && isBeside(pool, autoscaler));
    const pool =
      fitting.find((one) => one.source.file === autoscaler.source.file) ??
      fitting.find((one) => !paired.has(one)) ??
      fitting[0];
    if (!pool) {
      // With no pool in sight, it most likely stands in a file that was not named.
      reporter[pools.length ? 'error' : 'gap']('spec.scaleTargetRef', {
        code: 'missing-reference',
        message: `names the ${kind} ${show(name)}, which is not among these files`,
        consequence: 'nothing is scaled',
        fix: fixFor(name, namesakes[0], byName),
      });
    } else if (paired.has(pool)) {
      reporter[paired.get(pool)!.source.file === autoscaler.source.file ? 'error' : 'gap']('spec.scaleTargetRef', {
        code: 'rival-autoscalers',
        message: `names the pool of the autoscaler ${show(paired.get(pool)!.object.metadata.name)}`,
        consequence: 'the two undo each other',
        fix: 'keep one autoscaler for each pool',
      });
    } else {
      paired.set(pool, autoscaler);
      if (pool.isSound) checkPair(pool, autoscaler);
    }
  }
  return paired;
}

function checkPair(pool: CheckedObject, { object, reporter }: CheckedObject): void {
  const broken = 'the pool is not scaled';
  checkAutoscalerTarget(
    object,
    pool.object as LegacyPool,
    reporter.rules([], broken),
    reporter.rules([], WASTED, 'warning'),
  );
  // In an object from a cluster, the number of replicas is the autoscaler's own.
  const spec = pool.object.metadata.uid ? { ...pool.object.spec, replicas: undefined } : pool.object.spec;
  const warn = pool.reporter.rules([], WASTED, 'warning', REWIRED.pool);
  checkAutoscaledPool({ ...pool.object, spec } as LegacyPool, object, warn);
}

/** The finding for an autoscaler with triggers, if the files have a legacy controller and no webhook server. */
function missingWebhookServer(releases: CheckedRelease[], others: Source[]): Wording | undefined {
  const deployments = others.filter(({ value }) => value.kind === 'Deployment' && value.metadata);
  const runsServer = ({ value }: Source): boolean =>
    !!pathOfText(value.spec, (text) => text.endsWith(SERVERS.webhookServer));
  if (releases.some(({ values }) => values.githubWebhookServer?.enabled) || deployments.some(runsServer)) {
    return undefined;
  }
  const wording = { code: 'never-scales', consequence: 'the trigger never fires' } as const;
  if (releases.length) {
    const message = "needs the webhook server, which the controller's values leave off";
    return { ...wording, message, fix: 'set githubWebhookServer.enabled to true' };
  }
  const sound = deployments
    .map(({ value }) => value)
    .filter((value) => Array.isArray(valueAt(value, 'spec.template.spec.containers')));
  if (!controllersAmong(sound).some(({ family }) => family === 'legacy')) return undefined;
  const message = 'needs a webhook server, and the controller in these files has none';
  return {
    ...wording,
    message,
    fix: "install the controller's webhook server, or scale by metrics",
    repair: 'the app assumes that one is installed elsewhere',
  };
}

/** A namespace that is left out is set by whatever applies the files. */
function isBeside(one: CheckedObject, other: CheckedObject): boolean {
  const [first, second] = [one, other].map(({ object }) => object.metadata.namespace);
  return !first || !second || first === second;
}

function fixFor(name: string, namesake: CheckedObject | undefined, byName: Map<string, unknown>): string {
  if (namesake) {
    const { kind, metadata } = namesake.object;
    return `the pool of that name is a ${kind}${metadata.namespace ? ` in ${show(metadata.namespace)}` : ''}; match both`;
  }
  const likely = byName.size <= 100 && suggest(name, [...byName.keys()].filter(Boolean));
  return likely ? `did you mean ${likely}?` : "correct the name, or give the pool's file too";
}
