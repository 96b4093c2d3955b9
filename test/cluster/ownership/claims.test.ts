import { checkOwners } from '../../../src/cluster/change/ownership/findings';
import { NAMESPACE, SECRET } from '../../../src/fleet/kinds';
import { FIELD_MANAGER } from '../../../src/fleet/owners';

const KUBECTL = 'kubectl-client-side-apply';

test.each([
  [FIELD_MANAGER, FIELD_MANAGER, true],
  [KUBECTL, KUBECTL, true],
  [KUBECTL, FIELD_MANAGER, false],
  ['kubectl-label', KUBECTL, false],
])("a Namespace's label from %s, beside a fleet from %s, may change: %s", (labeller, applier, mayChange) => {
  const managedFields = [{ manager: labeller, fieldsV1: { 'f:metadata': { 'f:labels': { 'f:level': {} } } } }];
  const namespace = (level: string) => ({ ...NAMESPACE, metadata: { name: 'ci', labels: { level }, managedFields } });
  const secret = { ...SECRET, metadata: { name: 'github', managedFields: [{ manager: applier }] } };
  const findings = checkOwners([
    { wanted: namespace('privileged'), live: namespace('restricted'), standing: 'ours' },
    { wanted: secret, live: secret, standing: 'ours' },
  ]);
  expect([...findings]).toMatchObject(
    mayChange ? [] : [{ message: expect.stringContaining(`written by ${labeller}`) }],
  );
});
