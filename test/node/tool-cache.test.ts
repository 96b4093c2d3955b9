import { runInThisContext } from 'node:vm';
import { useNamespace } from './support/namespace';
import { useSite } from './support/servers';
import { ContainerMode } from '../../src';
import { samplesIn } from '../docs/pages';

const namespace = useNamespace();
const registry = useSite('registry.public.test');

/** The settings of the pool in the manual's recipe. */
function recipe() {
  const { code } = samplesIn('ts').find((sample) => sample.code.includes('RUNNER_TOOL_CACHE'))!;
  const RunnerScaleSet = jest.fn();
  runInThisContext(`(RunnerScaleSet, ContainerMode, chart, controller, github, auth) => {${code}}`)(
    RunnerScaleSet,
    ContainerMode,
  );
  const { controller, github, auth, ...settings } = RunnerScaleSet.mock.calls[0][2];
  return settings;
}

test("the manual's tool cache is there for plain and container jobs, and each pod has a copy of its own", async () => {
  const [first, second] = await Promise.all([namespace.startRunner(recipe()), namespace.startRunner(recipe())]);
  const greet = 'cd "$RUNNER_TOOL_CACHE/greet/1.0.0"; test -f x64.complete; x64/greet';
  const tamper =
    'mkdir "$RUNNER_TOOL_CACHE/greet/2.0.0"; sed -i s/hello/changed/ "$RUNNER_TOOL_CACHE"/greet/1.0.0/x64/greet';
  expect(await first.run([greet, tamper, greet])).toEqual(['hello', '', 'changed']);
  expect(await second.run({ container: `${registry.host}/library/busybox`, steps: [greet] })).toEqual(['hello']);
});
