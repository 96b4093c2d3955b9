import { isMapping } from '../../manifests/values';
import { Path } from '../../rules/problem';
import { valueAt } from '../data';

/** A part of a job that needs more of its runner than a shell. */
export interface Use {
  /** In the job. */
  readonly path: Path;
  /** Whether a condition may skip it. */
  readonly isConditional?: boolean;
}

interface Step extends Use {
  readonly uses: string;
  readonly run: string;
}

const BUILD_ACTION = /^docker\/(build-push|bake)-action@/;
const command = (verbs: string): RegExp => new RegExp(`(^[ \\t]{0,40}|&& )(sudo )?docker +(${verbs})( |$)`, 'm');
const BUILD_COMMAND = command('(image +|buildx +)?build|buildx +bake');
const DAEMON_COMMAND = command('run|pull|push|load|compose +(up|build|run)');
/** What a workflow writes to bring a daemon or a builder of its own. */
const OWN_DOCKER =
  /DOCKER_(HOST|CONTEXT)|BUILD(KIT_HOST|X_BUILDER)|"(driver|endpoint|builder)"|buildx create|docker context|dockerd|(setup|start)-docker|podman|dind/;

/** The steps that run in a container of their own. */
export function containerStepsOf(job: unknown): Use[] {
  return stepsIn(valueAt(job, 'steps'), ['steps'])
    .filter(({ uses }) => uses.startsWith('docker://'))
    .map(({ path, isConditional }) => ({ path: [...path, 'uses'], isConditional }));
}

/** The first step that needs a builder, and the first that needs a daemon, unless the workflow may bring its own. */
export function dockerStepsOf(job: unknown, workflow: unknown): { build?: Use; daemon?: Use } {
  const steps = stepsIn(valueAt(job, 'steps'), ['steps']);
  const build = steps.find(({ uses, run }) => BUILD_ACTION.test(uses) || BUILD_COMMAND.test(run));
  const daemon = steps.find(({ run }) => DAEMON_COMMAND.test(run));
  // An action of the repository's own may set anything up.
  const mayBringOwn = (): boolean =>
    OWN_DOCKER.test(JSON.stringify([job, valueAt(workflow, 'env')])) || steps.some(({ uses }) => /^[.$]\//.test(uses));
  if (!(build ?? daemon) || mayBringOwn()) return {};
  // A command in a script may stand in an `if`, so it counts as conditional.
  const useOf = (step?: Step): Use | undefined =>
    step && { path: [...step.path, step.run ? 'run' : 'uses'], isConditional: step.isConditional || !!step.run };
  return { build: useOf(build), daemon: useOf(daemon) };
}

function stepsIn(list: unknown, at: Path, isConditional = false): Step[] {
  return (Array.isArray(list) ? list : []).flatMap((step, index): Step[] => {
    if (!isMapping(step)) return [];
    const own = { path: [...at, index], isConditional: isConditional || 'if' in step };
    if (step.parallel) return stepsIn(step.parallel, [...own.path, 'parallel'], own.isConditional);
    return [{ ...own, uses: String(step.uses ?? ''), run: String(step.run ?? '') }];
  });
}
