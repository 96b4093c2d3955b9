import { checkImage, checkMounts, checkWorkload, EXITS } from './workload';
import {
  checkFloatingImage,
  checkLabelPrefixes,
  checkListenAddresses,
  checkLogLevel,
  URL_PATH,
} from '../../rules/controller-rules';
import { checkText } from '../../rules/formats';
import { checkNotReserved } from '../../rules/reserved-labels';
import { isBlank, valueAt } from '../../sources/data';
import { DEFAULT_VERSION, OFF, VERSION_LABEL } from '../../upstream/scale-set';
import { CheckedRelease, NOT_RENDERED } from '../checked';

export function checkScaleSetController(checked: CheckedRelease): void {
  const { values, reporter } = checked;
  checkImage(checked);
  checkLogLevel(values.flags?.logLevel || undefined, reporter.rules('flags.logLevel', EXITS));
  checkMounts(checked, 'volumeMounts', 'volumes', ['tmp']);

  const { create, name } = values.serviceAccount ?? {};
  if (name === 'default' || (!create && !name)) {
    const message = name ? 'is "default"' : 'is missing while create is false';
    reporter.error('serviceAccount.name', {
      code: 'service-account',
      message,
      consequence: NOT_RENDERED,
      fix: "name the controller's account",
    });
  }
  checkWorkload(values, reporter);
  if (values.replicaCount === 0) {
    reporter.warning('replicaCount', {
      code: 'overridden',
      message: 'is 0',
      consequence: 'the chart takes that for 1',
      fix: 'scale the Deployment by hand',
    });
  }
  checkAddresses(checked);
  checkVersioning(checked);
  const prefixes = 'flags.excludeLabelPropagationPrefixes';
  checkLabelPrefixes(valueAt(values, prefixes), reporter.rules(prefixes, "no label reaches a pool's pods", 'warning'));
}

function checkVersioning({ values, version = DEFAULT_VERSION, reporter }: CheckedRelease): void {
  const { repository, tag } = values.image ?? {};
  const floats = reporter.rules('image.tag', 'the pools can vanish whenever the pod restarts', 'warning');
  checkFloatingImage(`${repository}:${tag}`, version, floats);
  // The chart sets the version label itself.
  const labels = { ...values.labels, [VERSION_LABEL]: version };
  checkNotReserved({ labels }, version, reporter.rules([], "pools' charts may not find the controller", 'warning'));
}

function checkAddresses({ values, reporter }: CheckedRelease): void {
  const report = reporter.rules([], `${NOT_RENDERED}, or nothing listens`);
  const given = (...keys: string[]): Record<string, string> =>
    Object.fromEntries(keys.map((key) => [key, valueAt(values, key)]).filter(([, value]) => value && value !== OFF));
  checkListenAddresses(given('metrics.controllerManagerAddr', 'flags.healthProbeBindAddress', 'pprof.addr'), report);
  checkListenAddresses(given('metrics.listenerAddr'), report);
  if (isBlank(values.metrics)) return;

  for (const key of ['controllerManagerAddr', 'listenerAddr'].filter((one) => !values.metrics[one])) {
    report(['metrics', key], 'required', 'is missing', 'write it like ":8080"');
  }
  const { listenerAddr, listenerEndpoint } = values.metrics;
  if (listenerAddr === OFF) return;
  const [where, consequence] = ['metrics.listenerEndpoint', 'the listeners publish nothing'];
  if (listenerEndpoint) {
    checkText(listenerEndpoint, URL_PATH, [], reporter.rules(where, consequence));
  } else {
    reporter.rules(where, consequence, 'error', 'imported as /metrics')([], 'required', 'is missing', 'use /metrics');
  }
}
