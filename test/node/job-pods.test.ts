import { LOGINS } from './images/registry';
import { useGate } from './support/gate';
import { useNamespace } from './support/namespace';
import { Pod } from './support/pod';
import { besidesGitHub, PRIVATE_CERTIFICATE, useProxy, useSite } from './support/servers';
import { ALL_CLIENTS, CALL_API_SERVER, clientsThatReach, nodeAction } from './support/steps';
import { describeWithUpstream } from './support/upstream';
import { addWorkVolume } from './support/volumes';
import { CaCertificate, ContainerMode, RunnerScaleSetProps } from '../../src';

const [username, password] = LOGINS['private/job'].split(':');
const WITH_CREDENTIALS = { image: 'registry.test/private/job', credentials: { username, password } };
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
      const jobPod = new Pod(namespace.name, `${runner.name}-workflow`);
      expect(await runner.run({ container: 'debian', steps })).toEqual(['', `written\n${jobPod.name}`, 'shop']);
      await jobPod.goes();
    });

    test('trusts the private CA, and goes through the proxy but not to the API server', async () => {
      const settings = { https: { url: proxy.url }, noProxy: ['inside.test'] };
      const runner = await startRunner({ caCertificate, proxy: settings });
      const outputs = await runner.run({ container: 'debian', steps: [...clientsThatReach(site), CALL_API_SERVER] });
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

    // The other mode refuses the preset.
    if (mode !== 'kubernetes') return;
    test('runs its services as the restricted preset says', async () => {
      const runner = await startRunner({ podSecurity: 'restricted' });
      const job = runner.queue({
        container: 'debian',
        services: { web: { image: 'httpd' } },
        steps: [gate.step, 'id -u'],
      });
      const jobPod = new Pod(namespace.name, `${runner.name}-workflow`);
      const inService = async () => expect(await jobPod.exec('httpd', ['id', '-u'])).toBe('1001');
      expect(await gate.pass(runner, job, inService)).toEqual(['', '1001']);
    });
  });
}
