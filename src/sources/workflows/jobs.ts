import { basename, dirname, resolve } from 'node:path';
import { CORE_SCHEMA, load } from 'js-yaml';
import { Contexts, evaluate } from './expressions';
import { combinationsOf } from './matrix';
import { containerStepsOf, dockerStepsOf, Use } from './steps';
import { combined, isUncertain, optionsOf, UNKNOWN } from './values';
import { Document, errorAt } from '../../manifests/document';
import { isMapping, Mapping } from '../../manifests/values';
import { valueAt } from '../data';
import { partOf, Source, sourceOf } from '../source';

/** One combination of a job's matrix, where the files show what runner it asks for. */
export interface Job {
  readonly source: Source;
  /** The job that calls this one's workflow, if its inputs decide where this one runs. */
  readonly caller?: Source;
  readonly labels: string[];
  readonly group?: string;
  /** Whether the job itself is known to run in no container. */
  readonly lacksContainer: boolean;
  readonly containers: Use[];
  readonly docker: ReturnType<typeof dockerStepsOf>;
}

/** How many calls are followed from one workflow. Matrices of calls multiply at each level. */
const MOST_CALLS = 1000;
/** GitHub's limit on nested workflows. */
const DEEPEST_CALL = 10;

/** The keys of a job that bear on its runner. */
const DECIDING_KEYS = ['runs-on', 'strategy', 'container', 'services', 'with'];
const INPUTS = /\binputs[.[]/i;

export function isWorkflow(value: unknown): boolean {
  const jobs = valueAt(value, 'jobs');
  return isMapping(jobs) && Object.values(jobs).some((job) => valueAt(job, 'runs-on') ?? valueAt(job, 'uses'));
}

/** GitHub reads YAML 1.2, in which `on` and `no` are text. The first parse has already enforced the limits on size. */
export function workflowIn(document: Document): Source {
  try {
    return sourceOf({ ...document, value: load(document.source!, { schema: CORE_SCHEMA, json: true }) });
  } catch {
    throw errorAt(document, [], 'not valid YAML 1.2, which GitHub requires; look for a tag, which starts with "!"');
  }
}

/** The jobs of workflows, with those of the workflows among them that they call with inputs. */
export function* jobsOf(workflows: Source[]): Generator<Job> {
  const byPath = new Map(workflows.map((workflow) => [resolve(workflow.file), workflow]));
  let calls = 0;

  function* visit(workflow: Source, inputs: unknown, callers: Source[]): Generator<Job> {
    for (const id of Object.keys(workflow.value.jobs)) {
      const source = partOf(workflow, 'jobs', id);
      if (!isMapping(source.value) || source.value.if === false) continue;
      if (callers.length && !followsInputs(source.value)) continue;
      const { strategy, uses } = source.value;
      // GitHub keeps all workflows of a repository in one folder.
      const isLocal = typeof uses === 'string' && /^[.$]\//.test(uses);
      const called = isLocal && byPath.get(resolve(dirname(workflow.file), basename(uses)));
      const matrices = combinationsOf(evaluate(valueAt(strategy, 'matrix'), { matrix: UNKNOWN, inputs }));
      for (const contexts of matrices.map((matrix) => ({ matrix, inputs }))) {
        if (!called) {
          yield* jobOf(source, contexts, workflow, callers[0]);
        } else if (callers.length < DEEPEST_CALL && calls++ < MOST_CALLS) {
          yield* visit(called, inputsOf(called, evaluate(source.value.with, contexts)), [...callers, source]);
        }
      }
    }
  }

  for (const workflow of workflows) {
    calls = 0;
    yield* visit(workflow, UNKNOWN, []);
  }
}

/** Whether a call can tell more of a job than its own file does. Inputs in its `if` may keep it from running at all. */
function followsInputs(job: Mapping): boolean {
  const mentions = (value: unknown): boolean =>
    typeof value === 'object' ? Object.values(value ?? {}).some(mentions) : INPUTS.test(String(value));
  return DECIDING_KEYS.some((key) => mentions(job[key])) && !mentions(job.if);
}

function inputsOf({ value: workflow }: Source, given: unknown): Mapping {
  const declared = valueAt(workflow.on, 'workflow_call.inputs');
  const nothing = { matrix: UNKNOWN, inputs: UNKNOWN };
  const entries = [
    ...Object.entries(declared ?? {}).map(([name, input]) => [name, evaluate(valueAt(input, 'default'), nothing)]),
    ...Object.entries(isMapping(given) ? given : {}),
  ];
  return Object.fromEntries(entries.map(([name, value]) => [String(name).toLowerCase(), value]));
}

function jobOf(source: Source, contexts: Contexts, workflow: Source, caller: Source | undefined): Job[] {
  const { 'runs-on': runsOn, container, services } = source.value;
  const targets = optionsOf(evaluate(runsOn, contexts)).flatMap(targetsOf);
  if (!targets.length) return [];

  // An empty image starts no container, which is how a matrix leaves one out.
  const imageOf = (value: unknown): unknown => (isMapping(value) ? value.image : value);
  const isKnownImage = (value: unknown): boolean => !!imageOf(value) && !isUncertain(imageOf(value));
  const [own, beside] = [container, services].map((value) => evaluate(value, contexts));
  const containers: Use[] = [
    ...(isKnownImage(own) ? [{ path: ['container'] }] : []),
    ...(isMapping(beside) && Object.values(beside).some(isKnownImage) ? [{ path: ['services'] }] : []),
    ...containerStepsOf(source.value),
  ];
  const docker = dockerStepsOf(source.value, workflow.value);
  return targets.map((target) => ({ ...target, source, caller, containers, docker, lacksContainer: !imageOf(own) }));
}

/** What an evaluated `runs-on` may ask for. */
function targetsOf(runsOn: unknown): Pick<Job, 'labels' | 'group'>[] {
  const { labels: listed, group } = isMapping(runsOn) ? runsOn : { labels: runsOn, group: undefined };
  const choices = combined([group, ...[listed ?? []].flat(2)], ([name, ...labels]) => ({
    name,
    labels: labels.flat(),
  }));
  return optionsOf(choices).flatMap((choice) => {
    const { name, labels = [] } = choice as { name?: unknown; labels?: unknown[] };
    const names = name ? [...labels, name] : labels;
    if (!names.length || !names.every((one) => (typeof one === 'string' && one) || typeof one === 'number')) return [];
    return {
      labels: labels.map(String),
      group: name ? String(name).replace(/^(org|organization|ent|enterprise)\//, '') : undefined,
    };
  });
}
