import { isSame, Props, tryPool } from './trial';
import { mergeTemplates } from '../../constructs/common/merge';
import { templateOf } from '../../constructs/common/pod-props';
import * as k8s from '../../k8s';
import { problemsOf } from '../../rules/problem';
import { checkHookRights } from '../../rules/start';
import { unless } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { allContainers, named } from '../../upstream';
import {
  Additions,
  AS_SIDECAR,
  DIND,
  HOOK_TEMPLATE,
  modeAdditions,
  RUNNER_IMAGE,
  RUNNER_SCRIPT,
} from '../../upstream/scale-set';
import { dindOptions } from '../common/daemon';
import { withoutAdditions } from '../common/fold';
import { Pod, podProps, withContainer, without } from '../common/pod';
import { Call } from '../program/expression';
import { foldKubernetesMode, withHookMode } from '../scale-set/runner-pod';

/** The last version in which the daemon cannot be a native sidecar. */
const WITHOUT_SIDECARS = '1.28';

/** With these, a template would change how the library's pod waits for Docker. */
const START_UP = ['command', 'args', 'restartPolicy', 'startupProbe', 'lifecycle'];

/** Gives the runner's pod that a pool's props synthesise, if they do. */
type PodOf = (props: Props) => Pod | undefined;

/** Says `containerMode` in place of a Docker daemon or container hooks that are written out, if the pod stays the same. */
export function withTypedMode(props: Props, name: string, reporter: Reporter): Props {
  if (props.containerMode) return props;
  const podOf: PodOf = (tried) =>
    tryPool('RunnerScaleSet', { ...tried, name })?.find(({ kind }) => kind === 'AutoscalingRunnerSet').spec.template;
  return withTypedDind(props, podOf, reporter) ?? withTypedHooks(props, podOf, reporter) ?? props;
}

function withPod(props: Props, pod: Pod, mode?: Props): Props {
  const { containerMode, ...others } = mode ?? {};
  return { ...props, containerMode, ...podProps(pod, 'runner'), ...others };
}

function withTypedHooks(props: Props, podOf: PodOf, reporter: Reporter): Props | undefined {
  const written = templateOf(props, 'runner');
  const [mode, rest] = foldKubernetesMode(written);
  if (!mode) return undefined;
  const [containerMode, pod] = withHookMode(rest, mode);
  const typed = withPod(props, pod, { containerMode });
  const spec = written.spec as k8s.PodSpec;
  if (!spec.serviceAccountName && problemsOf((report) => checkHookRights(spec, report)).length) {
    const consequence = 'the hooks get their rights, and a job must name a container unless the pod says otherwise';
    reporter.note([], `becomes ${containerMode.method}`, consequence);
    return typed;
  }
  // With a hook template of the user's, the mode adds nothing for job pods, and the rest can be compared.
  const [before, after] = [props, typed].map((one) => podOf({ ...one, env: { ...one.env, [HOOK_TEMPLATE]: '/own' } }));
  if (!isSame(before, after)) return undefined;
  // A release's names come with the chart's rule: no rights for an account of the user's own.
  if (!props.helmNames) {
    reporter.note([], `becomes ${containerMode.method}`, "the runners' account gets a Role for making job pods");
  }
  return typed;
}

function withTypedDind(props: Props, podOf: PodOf, reporter: Reporter): Props | undefined {
  const written = templateOf(props, 'runner');
  const sidecar = named(written.spec!.initContainers, DIND.name);
  const daemon = sidecar ?? named(written.spec!.containers, DIND.name);
  const wanted = daemon && podOf(props);
  if (!wanted) return undefined;
  const pod = withContainer(written, DIND.name, ({ image, resources, args, ...rest }) => rest);
  const { image, imagePullPolicy, resources } = props;
  const runner = { spec: { containers: [{ name: 'runner', image, imagePullPolicy, resources }] } };

  // `mtu` stands for two flags, of which the daemon may have one.
  for (const keepsMtuFlags of [false, true]) {
    const containerMode = new Call('ContainerMode.dind', dindOptions(daemon, { keepsMtuFlags }));
    const mode = { containerMode, kubernetesVersion: sidecar ? undefined : WITHOUT_SIDECARS };
    const generated = podOf(withPod({ ...props, proxy: undefined, caCertificate: undefined }, runner, mode));
    if (!generated) continue;

    const exact = withPod(props, withoutAdditions(withoutScripts(pod, generated), additionsIn(generated)), mode);
    const isExact = isSame(wanted, podOf(exact));
    const asChart = asChartMode(props, pod, generated, mode, podOf);
    const typed = isExact && !(asChart && sizeOf(asChart) < sizeOf(exact)) ? exact : asChart;
    if (!typed) continue;
    if (!sidecar) {
      const consequence = `the app keeps it one, with kubernetesVersion "${WITHOUT_SIDECARS}", for which a controller has no guards`;
      reporter.note([], 'has Docker as an ordinary container', consequence, 'remove that prop on a later version');
    }
    if (typed !== exact) {
      const consequence = "it becomes ContainerMode.dind, which starts Docker in the library's way";
      reporter.note([], "is the chart's dind pod", consequence);
    }
    return typed;
  }
  return undefined;
}

/** A pod that the chart's dind mode would render is imported as that mode is, with the same listed differences. */
function asChartMode(props: Props, pod: Pod, generated: Pod, mode: Props, podOf: PodOf): Props | undefined {
  const chart = modeAdditions('dind', props.image ?? RUNNER_IMAGE);
  const rest = withoutAdditions(pod, chart);
  const changes = helpersOf(rest).filter(({ name }) => named(chart.initContainers, name));
  if (changes.some((container) => START_UP.some((key) => key in container))) return undefined;

  const { image, resources, args } = named(helpersOf(generated), DIND.name)!;
  const daemon = { ...DIND, image, resources, args };
  const [copy] = chart.initContainers;
  const runner = { name: 'runner', env: chart.env, volumeMounts: chart.volumeMounts };
  const layout = mode.kubernetesVersion
    ? { initContainers: [copy], containers: [runner, daemon] }
    : { initContainers: [copy, { ...daemon, ...AS_SIDECAR }], containers: [runner] };
  const rendered = mergeTemplates({ spec: { ...layout, volumes: chart.volumes } }, rest);
  const typed = withPod(props, rest, mode);
  return isSame(podOf(props), podOf(withPod(props, rendered))) && podOf(typed) ? typed : undefined;
}

/** The library puts a script before the runner's command, gives it hooks, and keeps files in the pod's annotations. */
function withoutScripts({ metadata, spec }: Pod, generated: Pod): Pod {
  const ours = named(generated.spec!.containers, 'runner')!;
  const script = ours.command?.slice(0, -1) ?? [];
  const annotations = without(metadata?.annotations, { test: (key) => key in (generated.metadata?.annotations ?? {}) });
  const grace = unless(spec!.terminationGracePeriodSeconds, generated.spec!.terminationGracePeriodSeconds);
  const rest = { metadata: { ...metadata, annotations }, spec: { ...spec, terminationGracePeriodSeconds: grace } };
  return withContainer(rest, 'runner', ({ command, lifecycle, ...runner }) => {
    const hasScript = script.length > 0 && script.every((word, index) => command?.[index] === word);
    const own = hasScript ? unless(command!.slice(script.length), [RUNNER_SCRIPT]) : command;
    return { ...runner, command: own, lifecycle: unless(lifecycle, ours.lifecycle) };
  });
}

function sizeOf({ template = {} }: Props): number {
  return JSON.stringify(template).length;
}

function additionsIn(pod: Pod): Additions {
  const { env = [], volumeMounts = [] } = named(pod.spec!.containers, 'runner')!;
  return { env, volumeMounts, volumes: pod.spec!.volumes ?? [], initContainers: helpersOf(pod) };
}

function helpersOf({ spec }: Pod): k8s.Container[] {
  return allContainers(spec).filter(({ name }) => name !== 'runner');
}
