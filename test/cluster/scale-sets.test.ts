import fc from 'fast-check';
import { SCALE_SET } from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { scaleSetEdits, sharedScaleSets } from '../../src/fleet/scale-sets';

const ID = { 'runner-scale-set-id': '7' };
const pool = (name: string, spec: object = {}, metadata: object = {}) => ({
  ...reference(SCALE_SET, name),
  metadata: { name, namespace: 'ci', ...metadata },
  spec: { githubConfigUrl: 'https://github.com/acme', ...spec },
});
const second = (spec: object, metadata?: object) => pool('other', { runnerScaleSetName: 'linux', ...spec }, metadata);

test.each([
  ['a runsOn that is the name of the other', second({}), true],
  ['the same name in another namespace', pool('linux', {}, { namespace: 'team' }), true],
  ['the default group by name', second({ runnerGroup: 'Default' }), true],
  ['another spelling of the URL', second({ githubConfigUrl: 'https://www.GitHub.com:443/ACME//' }), true],
  [
    'a name that it has not let go of yet',
    second({ runnerScaleSetName: 'new' }, { annotations: { 'actions.github.com/runner-scale-set-name': 'linux' } }),
    true,
  ],
  ['another group', second({ runnerGroup: 'shop' }), false],
  ['a repository of the organization', second({ githubConfigUrl: 'https://github.com/acme/shop' }), false],
  ['another server', second({ githubConfigUrl: 'https://github.example.com/acme' }), false],
  ['itself', pool('linux'), false],
  ['a retired pool', second({}, { labels: { 'app.kubernetes.io/version': 'retired' } }), false],
])('%s shares a scale set: %#', (_, other, isShared) => {
  expect(sharedScaleSets([pool('linux'), other])).toHaveLength(Number(isShared));
});

test('pools that hold one id share it, whatever their names', () => {
  expect(sharedScaleSets(['a', 'b'].map((name) => pool(name, {}, { annotations: ID })))).toHaveLength(1);
});

test('pools are grouped exactly by their runsOn, in any letter case', () => {
  const names = fc.array(fc.string({ unit: fc.constantFrom(...'aAb/"'), minLength: 1, maxLength: 2 }));
  const property = fc.property(names, (runsOn) => {
    const lower = runsOn.map((name) => name.toLowerCase());
    const groups = sharedScaleSets(
      runsOn.map((runnerScaleSetName, index) => pool(`p${index}`, { runnerScaleSetName })),
    );
    expect(groups.flat()).toHaveLength(lower.filter((name) => lower.indexOf(name) !== lower.lastIndexOf(name)).length);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [{ githubConfigUrl: 'https://github.com/other' }, [{ prop: 'github', isRespelling: false }]],
  [{ githubConfigUrl: 'https://github.com/Acme/' }, [{ prop: 'github', isRespelling: true }]],
  [{ runnerGroup: 'shop' }, [{ prop: 'runnerGroup', from: 'default', to: 'shop', isRespelling: false }]],
  [{ runnerScaleSetName: 'renamed', maxRunners: 3 }, []],
])('the edit %j', (spec, edits) => {
  expect(scaleSetEdits([pool('linux', {}, { annotations: ID })], [pool('linux', spec)])).toMatchObject(edits);
});

test('a pool that the controller has failed to register may be edited', () => {
  const failed = pool(
    'linux',
    { runnerGroup: 'typo' },
    { finalizers: ['autoscalingrunnerset.actions.github.com/finalizer'] },
  );
  expect(scaleSetEdits([failed], [pool('linux')])).toEqual([]);
});
