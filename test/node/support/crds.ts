import { Testing } from 'cdk8s';
import { apply, kubectl } from './cluster';
import { RunnerCrds, RunnerCrdsProps } from '../../../src';
import { eventually } from '../../support/control-plane';

/** The CRDs stay for as long as the node, since tests that run at the same time share them. */
export async function installCrds(group: RunnerCrdsProps['group']) {
  const chart = Testing.chart();
  new RunnerCrds(chart, 'Crds', { group });
  const crds = Testing.synth(chart);
  await apply(crds);
  const names = crds.map(({ metadata }) => `crd/${metadata.name}`);
  await eventually('the CRDs', () => kubectl(['wait', '--for=condition=Established', ...names]));
}
