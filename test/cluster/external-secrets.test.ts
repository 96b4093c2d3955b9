import { Api } from './support/api';
import { openCrd, secret } from './support/objects';
import { cli, findingsOf, paste, withManifests } from './support/run';
import { GitHubAuth } from '../../src';
import { NAMESPACE, SCALE_SET as POOL } from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { defineKind } from '../../src/upstream';
import { addPool, SCALE_SET } from '../constructs/common/pools';
import { find } from '../constructs/scale-set/fixtures';
import { useControlPlane } from '../support/control-plane';
import { upstreamCrds } from '../support/crd-parity';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const STORE = defineKind('external-secrets.io/v1', 'SecretStore');
const ready = (status: string, message = '') => ({ conditions: [{ type: 'Ready', status, message }] });

// The CRD is the real one. The test plays the operator, by its source.
describeWith(['cluster', 'shared'], 'credentials from a secret manager', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const auth = GitHubAuth.fromExternalSecret({ credentials: 'token', store: 'vault', remoteKey: 'ci/github' });
  const { objects } = addPool(SCALE_SET, { auth }).read();
  const [source, pool] = ['ExternalSecret', POOL.kind].map((kind) => find(objects, kind));
  const store = { ...reference(STORE, 'vault', 'ci'), spec: {} };
  const apply = () => cli(cluster.env, ['apply', withManifests(scratch(), objects), '--timeout=1s']);
  const codes = async () =>
    (await findingsOf(cluster.env)).map(({ code }) => code).filter((code) => /^(secret|store|sync)/.test(code));

  beforeAll(async () => {
    cluster.apply([openCrd(POOL), reference(NAMESPACE, 'ci')]);
    await cluster.waitForCrds();
  });

  test('an absent operator is named', async () => {
    expect(await apply()).toMatchObject({ status: 1, stderr: expect.stringContaining('External Secrets Operator') });
    await api.create(pool);
    expect(await codes()).toEqual(['secrets-operator-missing']);
  });

  test('an absent store is named, and then one that is not ready', async () => {
    cluster.kubectl(['create', '-f', '-'], [...upstreamCrds('external-secrets'), openCrd(STORE)]);
    await cluster.waitForCrds();
    expect(await apply()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('[store-missing] SecretStore ci/vault'),
    });
    cluster.apply([source]);
    expect(await codes()).toEqual(['store-missing']);
    await api.create(store);
    await api.patch(store, { status: ready('False', 'unable to create client') });
    expect(await codes()).toEqual(['store-not-ready']);
    await api.patch(store, { status: ready('True') });
    expect(await codes()).toEqual(['sync-pending']);
  });

  test('a failed sync stops apply before the pools', async () => {
    await api.setStatus(source, ready('False', 'could not get secret data from provider'));
    expect(await codes()).toEqual(['sync-failed']);
    await api.delete(pool);
    expect(await apply()).toMatchObject({ status: 1, stderr: expect.stringContaining('could not get secret data') });
    expect(await api.get(pool)).toBeUndefined();
  });

  test('once it has synced all is well, and the Secret that is left at the end is pointed out', async () => {
    const made = secret(source.spec.target.name, 'ci', { github_token: 'ghp_a' });
    const { labels, annotations } = source.spec.target.template.metadata;
    const marks = { ...annotations, 'reconcile.external-secrets.io/data-hash': '1' };
    await api.create({ ...made, metadata: { ...made.metadata, labels, annotations: marks } });
    await api.setStatus(source, { ...ready('True'), syncedResourceVersion: '1-abc' });
    expect(await apply()).toMatchObject({ status: 0, stderr: expect.not.stringContaining('has not synced') });
    expect(await codes()).toEqual([]);

    const stored = await api.get(made);
    await api.delete(made);
    const [deleted] = (await findingsOf(cluster.env)).filter(({ code }) => code === 'synced-secret-deleted');
    await paste(cluster.env, deleted.commands);
    expect((await api.get(source)).metadata.annotations).toHaveProperty('force-sync');
    await api.create({ ...stored, metadata: { ...stored.metadata, resourceVersion: undefined } });
    expect(await codes()).toEqual([]);

    await Promise.all([api.delete(pool), api.delete(source)]);
    expect(await codes()).toEqual(['secret-unused']);
  });
});
