import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildRelease } from './release';
import * as kinds from '../../src/fleet/kinds';
import { titleOf } from '../../src/fleet/objects';
import { Api } from '../cluster/support/api';
import { scaleSets } from '../cluster/support/fleets';
import { openCrd } from '../cluster/support/objects';
import { succeed, withManifests } from '../cluster/support/run';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
/** The first release that wrote records. */
const WRITER = '59e2745';

describeWith(['cluster'], `a record that ${WRITER} wrote`, () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  let release: string;

  beforeAll(async () => {
    await buildRelease(WRITER, (release = scratch()), { checksTypes: false });
    await api.create(openCrd(kinds.SCALE_SET));
    await cluster.waitForCrds();
  });

  test.each(['apply', 'kubectl'])('prunes what %s had installed', async (name) => {
    const [all, rest] = [{ stays: {}, goes: {} }, { stays: {} }].map((pools) =>
      scaleSets(pools, { guards: false }, name),
    );
    if (name === 'kubectl') {
      cluster.apply(all);
      // Managed fields count in seconds, and an apply in the second of the mark counts as the later one.
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    const command = [
      join(release, 'bin', 'actions-runners.js'),
      'apply',
      withManifests(scratch(), all),
      '--name',
      name,
    ];
    expect(spawnSync(process.execPath, command, { env: cluster.env, encoding: 'utf8' })).toMatchObject({ status: 0 });

    await succeed(cluster.env, ['apply', withManifests(scratch(), rest), '--name', name, '--prune', '--yes']);
    const live = await Promise.all(all.map((object) => api.get(object)));
    expect(live.filter(Boolean).map(titleOf)).toEqual(rest.map(titleOf));
  });
});
