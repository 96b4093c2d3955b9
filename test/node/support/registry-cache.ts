import { Resolver } from 'node:dns/promises';
import { Testing } from 'cdk8s';
import { apply } from './cluster';
import { Namespace } from './namespace';
import { PATIENCE_SECONDS, Pod } from './pod';
import { addWorkVolume } from './volumes';
import { RegistryCache, RegistryCacheProps } from '../../../src';
import { eventually } from '../../support/control-plane';
import { NODE_ADDRESS } from '../machine/addresses';

/** Runs a RegistryCache in a test's namespace, and waits until its Service's name leads to it. */
export async function startRegistryCache(namespace: Namespace, props: RegistryCacheProps = {}) {
  const chart = Testing.chart();
  const place = { namespace: namespace.name, createNamespace: false };
  const registryCache = new RegistryCache(chart, 'Hub', { ...place, storageSize: '10Gi', ...props });
  await addWorkVolume();
  await apply(Testing.synth(chart));

  const isCache = ({ metadata }: any) => metadata.labels?.['app.kubernetes.io/component'] === 'registry-cache';
  const found = await eventually('the cache', async () => (await namespace.pods()).find(isCache), PATIENCE_SECONDS);
  const pod = new Pod(namespace.name, found.metadata.name);
  const names = new Resolver();
  names.setServers([NODE_ADDRESS]);
  const [address] = await pod.until('its name', () => names.resolve4(`hub.${namespace.name}.svc.cluster.local`));
  return { registryCache, pod, url: `http://${address}:5000` };
}
