import { completeListenerPod } from './listener';
import { forKubernetesOf, Pool } from './pool';
import { definitionsOf } from '../../../crds';
import { within } from '../../../rules/problem';
import { checkVersionLabel } from '../../../rules/reserved-labels';
import { checkRunnerLimits } from '../../../rules/scale-set-rules';
import { checkValue } from '../../../rules/schema';
import { crdShapeOf, VERSION_LABEL } from '../../../upstream/scale-set';
import { Guard } from '../../common/manifest';
import { SCALE_SET_TYPES } from '../types';

/** Holds a pool to its rules after `addLabel` and JSON patches have had their say. */
export function poolGuard(pool: Pool): Guard {
  const { version } = pool.controller;
  return ({ metadata, spec }, patched, outer) => {
    const report = forKubernetesOf(pool, outer);
    checkVersionLabel(
      metadata.labels?.[VERSION_LABEL],
      version,
      'leave this label as it is generated',
      within(report, 'metadata'),
    );
    if (!patched) return;
    const whole = { ...spec, listenerTemplate: spec?.listenerTemplate && completeListenerPod(spec.listenerTemplate) };
    const types = { ...SCALE_SET_TYPES, definitions: definitionsOf(version) };
    checkValue(whole, 'scale-set.AutoscalingRunnerSetSpec', types, (path, code, ...rest) => {
      // A patch is the way to a field that we do not know of.
      if (code !== 'unknown-field' || !crdShapeOf(version).isOpen) report(['spec', ...path], code, ...rest);
    });
    checkRunnerLimits(spec ?? {}, within(report, 'spec'));
  };
}
