import { BUILT_IN } from './kinds';
import { KubeObject, reference } from './objects';
import { isRunnerFinalizer } from '../upstream';
import { CLEANUP } from '../upstream/scale-set';

/** The objects from which the controller takes the cleanup finalizer when this pool is deleted. */
export function releasedWith({ metadata: { annotations, namespace } }: KubeObject): KubeObject[] {
  return Object.values(CLEANUP).flatMap(({ kind, annotation }) => {
    const name = annotations?.[annotation];
    const type = BUILT_IN.find((known) => known.kind === kind)!;
    return name ? reference(type, name, namespace) : [];
  });
}

export function runnerFinalizersOf(object: KubeObject): string[] {
  return object.metadata.finalizers?.filter(isRunnerFinalizer) ?? [];
}
