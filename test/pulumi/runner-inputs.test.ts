import { App, Chart } from 'cdk8s';
import { deploy, FAMILIES, Family, plain } from './families';
import { run } from './mocks';
import * as constructs from '../../src';
import { Cdk8sChart } from '../../src/pulumi';

const [scaleSet, deployment, set, garo] = FAMILIES;
const withAccount: Family = {
  ...deployment,
  poolProps: (...args) => ({ ...deployment.poolProps(...args), template: { spec: { serviceAccountName: 'own' } } }),
};

const asComponents = (family: Family) => void deploy(family, { controllerArgs: { includeCrds: false } });

function asChart(family: Family) {
  const library: any = constructs;
  const define = (app: App) => {
    const chart = new Chart(app, 'Chart');
    const props = { ...family.controllerProps(library, plain), includeCrds: false };
    const controller = new library[family.controller](chart, 'arc', props);
    new library[family.pool](chart, 'linux', { controller, ...family.poolProps(library, plain) });
  };
  new Cdk8sChart('c', { define });
}

describe.each([asComponents, asChart])('%p', (create) => {
  test.each<[Family, string[]]>([
    [scaleSet, ['linux-ca of Role linux-manager', 'linux-github of Role linux-manager']],
    [deployment, ['linux-github of ServiceAccount linux-deployment-job']],
    [set, ['linux-github of ServiceAccount linux-set-job']],
    [withAccount, ['linux-github of ConfigMap linux-runnerdeployment-owner']],
    [garo, []],
  ])("leaves runners' inputs to an owner that is deleted after the pool (%#)", async (family, expected) => {
    const { resources, objects, before } = await run(() => create(family), { givesUids: true });
    const left = objects.filter(({ request }) => request.getDeletedwith());
    const pool = objects.find(({ inputs }) => inputs.kind === family.kind)!;
    const found = left.map(({ inputs: { metadata }, request }) => {
      const [{ kind, name, uid }] = metadata.ownerReferences;
      const owner = objects.find(({ inputs }) => inputs.kind === kind && inputs.metadata.name === name)!;
      expect(uid).toBe(owner.name);
      expect(before(pool.id)).toContain(owner.id);
      const retention = resources.find(({ urn }) => request.getDeletedwith().endsWith(urn))!;
      expect(retention.type).toMatch(/Retention$/);
      return `${metadata.name} of ${kind} ${name}`;
    });
    expect(found.sort()).toEqual(expected);
  });
});
