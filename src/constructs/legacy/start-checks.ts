import { Construct, IConstruct } from 'constructs';
import { PoolParts } from './pool-parts';
import { LegacyPoolProps } from './pool-props';
import { completeLegacyPod, DefaultImages } from '../../fleet/pods/legacy';
import { within } from '../../rules/problem';
import { checkAppScope, checkDaemonInRunner, checkWebhookRivals, WebhookPool, webhookScopeOf } from '../../rules/start';
import { recordsOf } from '../common/claims';
import { checkDrain } from '../common/drain';
import { asProps } from '../common/pool-setup';
import { checkTemplateStarts, isApp, validateOrWarn } from '../common/start-checks';

/** What pools take from a controller of the same app. */
export interface RunnerDefaults {
  readonly images?: DefaultImages;
  readonly imageRegistry?: string;
  readonly hasApp?: boolean;
}

export const RUNNER_DEFAULTS = new WeakMap<IConstruct, RunnerDefaults>();

/** Refuses a pool whose pods Kubernetes takes, but which could never run a job. */
export function validateStart(owner: Construct, props: LegacyPoolProps, parts: PoolParts): void {
  const { name, config, template, replicas } = parts;
  const { images = {}, hasApp } = RUNNER_DEFAULTS.get(props.controller) ?? {};
  const spec = completeLegacyPod(template.spec, config, images);
  const scaling = props.scaling?._choice.options;
  // A controller that is only referred to may give its pools any image.
  const isImageKnown = RUNNER_DEFAULTS.has(props.controller) || template.spec.containers[0].image;
  validateOrWarn(owner, (given) => {
    const reports = isImageKnown ? given : { ...given, refuse: given.warn };
    checkTemplateStarts({ spec }, scaling?.maxRunners ?? replicas, reports);
    checkDrain(props, template, props.os === 'windows', given);
    checkDaemonInRunner(spec, config, reports);
    if (props.auth ? isApp(props.auth) : hasApp) checkAppScope(config, within(reports.warn, 'auth'));
    if (!scaling?.webhook) return;
    const rivals = recordsOf<WebhookPool & { owner: Construct }>(props.controller, `webhook ${webhookScopeOf(config)}`);
    checkWebhookRivals({ name, config }, rivals.all(), asProps(reports.warn, { labels: 'runnerLabels' }));
    rivals.add({ name, config, owner });
  });
}
