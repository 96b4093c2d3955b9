import { FLAGS } from './flags';
import { VALUES_HASH_ANNOTATION, VERSION_LABEL } from './metadata';
import { IMAGE_VARIABLE } from './programs';
import { has } from './releases';
import { ChangedPool, ChangeRules, Difference, Effect } from '../changes';
import { minorOf } from '../versions';

/** The field of the spec that reaches GitHub only when the scale set is created. */
export const READ_AT_CREATION = 'runnerScaleSetLabels';

const OF_RUNNERS = ['template', 'githubConfigUrl', 'githubConfigSecret', 'proxy', 'githubServerTLS'];

/** One hash covers these fields for the runners, and another the whole spec for the listener. */
const HASHED_FOR_RUNNERS = [...OF_RUNNERS, 'runnerGroup', 'runnerScaleSetName'];

/** A release that compares children field by field looks only at the fields that it copies to them. */
const COPIED_TO_RUNNERS = [...OF_RUNNERS, 'vaultConfig', 'ephemeralRunnerConfigSecretMetadata'];
const COPIED_TO_LISTENER = /^(minRunners|maxRunners|autoscalingListener|listener\w+)$/;

function effectOf({ version }: ChangedPool, { path: [part, field, key], from, to }: Difference): Effect {
  const comparesFields = has(version, 'comparesChildren');
  if (part === 'spec') {
    if ((comparesFields ? COPIED_TO_RUNNERS : HASHED_FOR_RUNNERS).includes(field)) return 'runners';
    return !comparesFields || COPIED_TO_LISTENER.test(field) ? 'listener' : 'update';
  }
  if (field === 'labels') {
    // The hash is of Go's types, unset fields included, and those differ in each minor release.
    if (key === VERSION_LABEL && minorOf(String(from)) !== minorOf(String(to))) return 'runners';
    return comparesFields ? 'listener' : 'update';
  }
  return key === VALUES_HASH_ANNOTATION && has(version, 'readsValuesHash') ? 'listener' : 'update';
}

const OF_LISTENERS = {
  effect: 'listener',
  flags: [FLAGS.listenerMetricsAddress.name, FLAGS.listenerMetricsPath.name],
  variables: [IMAGE_VARIABLE],
} as const;

export const CHANGES: ChangeRules = {
  effectOf,
  inheritedBy: ({ version }) => (has(version, 'comparesChildren') ? OF_LISTENERS : undefined),
  jobsOnReplacing: (_pool, flag) => (flag(FLAGS.updateStrategy.name) === 'eventual' ? 'finish-first' : 'finish'),
  keepsOneSet: (version) => has(version, 'comparesChildren'),
  deletesGently: true,
};
