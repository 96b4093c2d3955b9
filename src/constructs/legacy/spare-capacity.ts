import { PoolParts } from './pool-parts';
import { LegacyPoolProps } from './pool-props';
import { RUNNER_DEFAULTS } from './start-checks';
import { completeLegacyPod } from '../../fleet/pods/legacy';
import { Emitter } from '../common/emitter';
import { JobPods } from '../common/job-access';
import { addSpareCapacity } from '../common/spare-capacity';

export function addPlaceholders(emitter: Emitter, props: LegacyPoolProps, parts: PoolParts, pods: JobPods): void {
  const { template, config, replicas } = parts;
  const { images = {}, imageRegistry } = RUNNER_DEFAULTS.get(props.controller) ?? {};
  addSpareCapacity(emitter, props, {
    stem: pods.stem,
    podSelector: pods.podSelector,
    namespace: emitter.shared.namespace,
    runner: { ...template, spec: completeLegacyPod(template.spec, config, images) },
    maxRunners: props.scaling?._choice.options?.maxRunners ?? replicas,
    controllerNamespace: props.controller.namespace,
    imageRegistry,
    jobPassesSchedulerBy: pods.hasJobPods,
  });
}
