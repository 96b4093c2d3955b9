import { basename, dirname, resolve } from 'node:path';
import { Contexts, evaluate, UNKNOWN } from './expressions';
import { combinationsOf } from './matrix';
import { isMapping, Mapping } from '../../manifests/values';
import { Path } from '../../rules/problem';
import { valueAt } from '../data';
import { partOf, Source } from '../source';

/** A part of a job that runs in a container of its own. */
export interface ContainerUse {
  /** In the job. */
  readonly path: Path;
  /** Whether an `if` may skip it. */
  readonly isConditional?: boolean;
}

/** One combination of a job's matrix, where the files show what runner it asks for. */
export interface Job {
  readonly source: Source;
  /** The job that calls this one's workflow, if its inputs decide where this one runs. */
  readonly caller?: Source;
  readonly labels: string[];
  readonly group?: string;
  /** Whether the job itself is known to run in no container. */
  readonly lacksContainer: boolean;
  readonly containers: ContainerUse[];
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
      const isLocal = typeof uses === 'string' && uses.startsWith('./');
      const called = isLocal && byPath.get(resolve(dirname(workflow.file), basename(uses)));
      const matrices = combinationsOf(evaluate(valueAt(strategy, 'matrix'), { matrix: UNKNOWN, inputs }));
      for (const contexts of matrices.map((matrix) => ({ matrix, inputs }))) {
        if (!called) {
          yield* jobOf(source, contexts, callers[0]);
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
  // The files are read as YAML 1.1, in which a plain `on` is true.
  const declared = valueAt(workflow.on ?? workflow.true, 'workflow_call.inputs');
  const nothing = { matrix: UNKNOWN, inputs: UNKNOWN };
  const entries = [
    ...Object.entries(declared ?? {}).map(([name, input]) => [name, evaluate(valueAt(input, 'default'), nothing)]),
    ...Object.entries(isMapping(given) ? given : {}),
  ];
  return Object.fromEntries(entries.map(([name, value]) => [String(name).toLowerCase(), value]));
}

function jobOf(source: Source, contexts: Contexts, caller: Source | undefined): Job[] {
  const { 'runs-on': runsOn, container, services, steps } = source.value;
  const target = evaluate(runsOn, contexts);
  const { labels: listed, group } = isMapping(target) ? target : { labels: target, group: undefined };
  const labels = [listed ?? []].flat(2);
  const names = group ? [...labels, group] : labels;
  if (!names.length || !names.every((name) => (typeof name === 'string' && name) || typeof name === 'number')) {
    return [];
  }

  // An empty image starts no container, which is how a matrix leaves one out.
  const imageOf = (value: unknown): unknown => (isMapping(value) ? value.image : value);
  const isKnownImage = (value: unknown): boolean => !!imageOf(value) && imageOf(value) !== UNKNOWN;
  const [own, beside] = [container, services].map((value) => evaluate(value, contexts));
  const containers: ContainerUse[] = [
    ...(isKnownImage(own) ? [{ path: ['container'] }] : []),
    ...(isMapping(beside) && Object.values(beside).some(isKnownImage) ? [{ path: ['services'] }] : []),
    ...(Array.isArray(steps) ? steps : []).flatMap((step, index) =>
      /^docker:\/\//.test(valueAt(step, 'uses'))
        ? [{ path: ['steps', index, 'uses'], isConditional: 'if' in step }]
        : [],
    ),
  ];
  return [
    {
      ...{ source, caller, containers, lacksContainer: !imageOf(own) },
      labels: labels.map(String),
      group: group ? String(group).replace(/^(org|organization|ent|enterprise)\//, '') : undefined,
    },
  ];
}
