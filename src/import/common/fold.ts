import { isDeepStrictEqual } from 'node:util';
import { Pod, withContainer } from './pod';
import * as k8s from '../../k8s';
import { compact } from '../../sources/data';
import { named } from '../../upstream';
import { Additions } from '../../upstream/scale-set';

/** The pod without the parts that the library would add just as they are. */
export function withoutAdditions(pod: Pod, { env, volumeMounts, volumes, initContainers }: Additions): Pod {
  const runner = withContainer(pod, 'runner', (own) => ({
    ...own,
    env: others(own.env, env),
    volumeMounts: others(own.volumeMounts, volumeMounts),
  }));
  const rest = initContainers.reduce(
    (before, added) => withContainer(before, added.name, (own) => differences(own, added)),
    runner,
  );
  return { ...rest, spec: { ...rest.spec, volumes: others(rest.spec!.volumes, volumes) } };
}

/** A container's command and arguments as the one line that they make; an image's own command is not known. */
export function commandLineOf({ command, args }: k8s.Container): Pick<k8s.Container, 'command' | 'args'> {
  return command?.length ? { command: [...command, ...(args ?? [])] } : { args };
}

function differences(own: k8s.Container, added: k8s.Container): k8s.Container | undefined {
  const { name, command, args, env, volumeMounts, ...settings } = own;
  const fields = Object.entries(settings).filter(([key, value]) => !isDeepStrictEqual(value, Reflect.get(added, key)));
  const lists = { env: others(env, added.env), volumeMounts: others(volumeMounts, added.volumeMounts) };
  const runsSame = !(command || args) || isDeepStrictEqual(commandLineOf(own), commandLineOf(added));
  // Arguments of the generated container would otherwise follow a command that has its own.
  const line = runsSame ? undefined : { command, args: args ?? [] };
  const changes = compact({ ...Object.fromEntries(fields), ...lists });
  return changes || line ? { name, ...line, ...changes } : undefined;
}

/** A template's element displaces the generated one of its name, so that one has to stay if there are several. */
function others<T extends { name: string }>(own: T[] | undefined, added: T[] = []): T[] | undefined {
  const isOnlyOne = ({ name }: T): boolean => own!.filter((element) => element.name === name).length === 1;
  return own?.filter((element) => !(isDeepStrictEqual(element, named(added, element.name)) && isOnlyOne(element)));
}
