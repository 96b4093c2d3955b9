import { execFileSync } from 'node:child_process';
import { addPool, KINDS, SCALE_SET, statedPod } from './pools';
import { ContainerMode, GitHubScope } from '../../../src';
import { ALWAYS_EXEMPT, envOf, find, withRunner } from '../scale-set/fixtures';

const proxyExcept = (...noProxy: string[]) => ({ proxy: { https: { url: 'http://proxy:3128' }, noProxy } });

describe.each(KINDS)('the runner of a $pool', (type) => {
  function exemptBy(noProxy: string[], serverUrl?: string) {
    const props = { ...proxyExcept(...noProxy), github: GitHubScope.organization('acme', { serverUrl }) };
    const attributes = type === SCALE_SET ? {} : { serverUrl };
    return envOf(statedPod(type, addPool(type, props, attributes).read().runner.spec).containers[0]).NO_PROXY;
  }

  test('reaches its own pod and its cluster directly', () => expect(exemptBy([])).toBe(ALWAYS_EXEMPT));

  test('gets wildcards in the form that it reads', () => {
    expect(exemptBy(['*.example.com', 'a.test,*.b.test'])).toBe(`${ALWAYS_EXEMPT},.example.com,a.test,.b.test`);
    expect(exemptBy(['a.test', '*'])).toBe('*');
  });

  test.each([
    [['10.0.0.0/8'], '10.0.0.0/8,10.1.2.3,.1.2.3'],
    [['10.1.2.3'], '10.1.2.3,.1.2.3'],
    [['10.0.0.0/16'], '10.0.0.0/16'],
  ])("gets the end of its server's address if %j holds that", (noProxy, expected) => {
    expect(exemptBy(noProxy, 'https://10.1.2.3')).toBe(`${ALWAYS_EXEMPT},${expected}`);
  });
});

describe("a scale set's controller sets no_proxy last", () => {
  function printed(props: object, NO_PROXY: string) {
    const given = { ...proxyExcept('*.a.test'), ...withRunner({ command: ['printenv', 'no_proxy'] }), ...props };
    const [program, ...args] = addPool(SCALE_SET, given).read().runner.spec.containers[0].command;
    const env = { PATH: process.env.PATH, NO_PROXY, no_proxy: '*.a.test' };
    return execFileSync(program, args, { env, encoding: 'utf8' }).trim();
  }

  test('so the start script replaces it, or adds it to a list that the user has set', () => {
    expect(printed({}, 'ours')).toBe('ours');
    expect(printed({ env: { NO_PROXY: 'own' } }, 'own')).toBe('own,*.a.test');
  });

  test('so a pool without a start script gives the controller the whole list', () => {
    const props = { ...proxyExcept('*.a.test'), image: 'own', ...withRunner({ command: [] }) };
    const { noProxy } = find(addPool(SCALE_SET, props).read().objects, SCALE_SET.kind).spec.proxy;
    expect(noProxy).toEqual([...ALWAYS_EXEMPT.split(',').slice(1), '.a.test']);
  });
});

test("a job's pod has the same exemptions", () => {
  const { job } = addPool(SCALE_SET, { ...proxyExcept('*.a.test'), containerMode: ContainerMode.kubernetes() }).read();
  expect(envOf(job.spec.containers[0]).no_proxy).toBe(`${ALWAYS_EXEMPT},.a.test`);
});
