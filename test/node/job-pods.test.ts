import { LOGINS } from './images/registry';
import { kubectl, request } from './support/cluster';
import { useGate } from './support/gate';
import { useNamespace } from './support/namespace';
import { PATIENCE_SECONDS, Pod } from './support/pod';
import { besidesGitHub, PRIVATE_CERTIFICATE, useProxy, useSite } from './support/servers';
import { ALL_CLIENTS, CALL_API_SERVER, clientsThatReach, fetchFrom, nodeAction, SERVICES } from './support/steps';
import { describeWithUpstream } from './support/upstream';
import { addWorkVolume } from './support/volumes';
import { CaCertificate, ContainerMode, RunnerScaleSetProps } from '../../src';
import { eventually } from '../support/control-plane';

const [username, password] = LOGINS['private/job'].split(':');
const WITH_CREDENTIALS = { image: 'registry.test/private/job', credentials: { username, password } };
const RUNNING_PODS = '/api/v1/nodes/node/proxy/runningpods/';
const IN_ANOTHER_POD = { image: 'debian', entryPoint: 'echo', args: 'in another pod' };
const caCertificate = CaCertificate.fromPem(PRIVATE_CERTIFICATE.cert);

for (const [mode, hook] of [
  ['kubernetes', 'K8S_HOOK'],
  ['kubernetesNoVolume', 'K8S_NOVOLUME_HOOK'],
] as const) {
  describeWithUpstream([hook], `a container job in ContainerMode.${mode}()`, () => {
    const namespace = useNamespace();
    const [proxy, site, gate] = [useProxy(), useSite('git.private.test'), useGate()];

    async function startRunner(props: Partial<RunnerScaleSetProps> = {}) {
      if (mode === 'kubernetes') await addWorkVolume();
      return namespace.startRunner({ containerMode: ContainerMode[mode](), ...props });
    }

    test("gets the runner's files and Node, and jobPod's settings, and its pod goes at the end", async () => {
      const runner = await startRunner({ containerMode: ContainerMode[mode]({ jobPod: { env: { TEAM: 'shop' } } }) });
      const steps = ['echo written >file', 'cat file; hostname', nodeAction('console.log(process.env.TEAM)')];
      const { jobPod } = runner;
      expect(await runner.run({ container: 'debian', steps })).toEqual(['', `written\n${jobPod.name}`, 'shop']);
      await jobPod.goes();
    });

    test('trusts the private CA, and goes through the proxy but not to the API server or its services', async () => {
      const settings = { http: { url: proxy.url }, https: { url: proxy.url }, noProxy: ['inside.test'] };
      const runner = await startRunner({ caCertificate, proxy: settings });
      const steps = [...clientsThatReach(site), CALL_API_SERVER, fetchFrom('localhost')];
      const outputs = await runner.run({ container: 'debian', services: SERVICES, steps });
      // Without a volume, no init container of ours can build the bundle that git and curl read.
      expect(outputs).toEqual(expect.arrayContaining(mode === 'kubernetes' ? ALL_CLIENTS : ['node']));
      expect(besidesGitHub(proxy)).toEqual([site.host]);
    });

    test("pulls its image with the workflow's credentials, in a pool that has a pull secret", async () => {
      const runner = await startRunner({ imagePullSecrets: [await namespace.addPullSecret()] });
      expect(await runner.run({ container: WITH_CREDENTIALS, steps: ['echo pulled'] })).toEqual(['pulled']);
    });

    test("starts when the runner's image is private, and needs its pull secret", async () => {
      const imagePullSecrets = [await namespace.addPullSecret()];
      const runner = await startRunner({ image: 'registry.test/private/runner', imagePullSecrets, caCertificate });
      // The hook's own init container gets no secret but the workflow's, if that has credentials.
      const container = mode === 'kubernetes' ? WITH_CREDENTIALS : 'debian';
      expect(await runner.run({ container, steps: ['echo started'] })).toEqual(['started']);
    });

    test("finishes, with its services, although its pod and its runner's are evicted", async () => {
      const runner = await startRunner();
      const steps = [gate.step, fetchFrom('localhost'), nodeAction("console.log('acted')"), IN_ANOTHER_POD];
      const job = runner.queue({ container: 'debian', services: SERVICES, steps });
      const hasEnded = async () => !(await request('GET', RUNNING_PODS)).includes(runner.jobPod.name);
      const drain = async () => {
        expect(await hasEnded()).toBe(false);
        await Promise.all([runner.jobPod.evict(), runner.evict()]);
      };
      expect(await gate.survive(runner, job, drain)).toEqual([
        '',
        'served',
        'acted',
        expect.stringMatching(/^in another pod$/m),
      ]);
      await Promise.all([runner.jobPod.goes(), runner.goes()]);
      // The hook removes the pod from the API at once, while the kubelet may still be waiting in its preStop.
      await eventually("the job's containers to end", hasEnded, PATIENCE_SECONDS);
    });

    test("runs when the runner starts by its image's own entry point", async () => {
      const containers = [{ name: 'runner', image: 'registry.test/self-starting/runner', command: [] }];
      const runner = await startRunner({ template: { spec: { containers } } });
      expect(await runner.run({ container: 'debian', steps: ['hostname'] })).toEqual([runner.jobPod.name]);
    });

    test('waits for a GPU that another pod holds', async () => {
      const resourceName = `example.test/${namespace.name}`;
      const capacity = JSON.stringify({ status: { capacity: { [resourceName]: '1' } } });
      await kubectl(['patch', 'node/node', '--subresource=status', '--patch', capacity]);
      const container = { name: 'main', image: 'httpd', resources: { limits: { [resourceName]: 1 } } };
      await namespace.add('Pod', 'holder', { spec: { containers: [container], terminationGracePeriodSeconds: 1 } });
      const holder = new Pod(namespace.name, 'holder');
      await holder.until('its start', ({ status }) => status.phase === 'Running');

      const runner = await startRunner({ gpu: { resourceName }, nodeSelector: { 'kubernetes.io/hostname': 'node' } });
      const job = runner.queue({ container: 'debian', steps: ['echo ran'] });
      const isWaiting = async () => (await runner.jobPod.read())?.status.conditions?.[0].reason === 'Unschedulable';
      await runner.until('a job that waits', async () => job.result || isWaiting());
      await holder.evict();
      expect(await runner.outputsOf(job)).toEqual(['ran']);
    });

    test('runs under a CPU quota in a namespace that has a default size', async () => {
      await namespace.add('LimitRange', 'ci', {
        spec: { limits: [{ type: 'Container', defaultRequest: { cpu: '1m' } }] },
      });
      await namespace.addQuota({ 'requests.cpu': '1' });
      const runner = await startRunner();
      expect(await runner.run({ container: 'debian', steps: ['echo ran'] })).toEqual(['ran']);
    });

    // The other mode's jobs may go to any node, and it refuses the preset.
    if (mode !== 'kubernetes') return;
    test("starts on its runner's node after that has been cordoned", async () => {
      const runner = await startRunner();
      await kubectl(['cordon', 'node']);
      const job = runner.queue({ container: 'debian', steps: ['echo ran'] });
      const isPlaced = async () => job.result || (await runner.jobPod.read())?.spec.nodeName;
      await runner.until("the job's pod to be placed", isPlaced).finally(() => kubectl(['uncordon', 'node']));
      expect(await runner.outputsOf(job)).toEqual(['ran']);
    });

    test('runs as the restricted preset says, with a home, and so do its services', async () => {
      const runner = await startRunner({ podSecurity: 'restricted' });
      const job = runner.queue({
        container: 'debian',
        services: SERVICES,
        steps: [gate.step, 'id -u', 'git config --global user.name CI'],
      });
      const { jobPod } = runner;
      const inService = async () => expect(await jobPod.exec('httpd', ['id', '-u'])).toBe('1001');
      expect(await gate.pass(runner, job, inService)).toEqual(['', '1001', '']);
    });
  });
}
