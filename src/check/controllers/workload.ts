import * as k8s from '../../k8s';
import { checkControllerName, checkOwnAccount } from '../../rules/controller-rules';
import { checkText, IMAGE, OBJECT_NAME } from '../../rules/formats';
import { elementAt, show } from '../../rules/problem';
import { selectorLabels } from '../../sources/charts/names';
import { Reporter } from '../../sources/findings';
import { named } from '../../upstream';
import { CheckedRelease, POD_REFUSED } from '../checked';

export const EXITS = 'the controller exits at its start';
export const REFUSED = 'Kubernetes refuses the object';

/** Checks the keys that every Deployment of the charts has. `reporter` is at those keys. */
export function checkWorkload(values: CheckedRelease['values'], reporter: Reporter): void {
  const { fullnameOverride, serviceAccount: { create, name } = {}, podLabels = {} } = values;
  if (fullnameOverride) {
    checkText(fullnameOverride, OBJECT_NAME, [], reporter.rules('fullnameOverride', REFUSED));
    const warn = reporter.rules('fullnameOverride', 'it does not suit all the objects that get it', 'warning');
    if (!reporter.hasFailed('fullnameOverride')) {
      checkControllerName(fullnameOverride, (_, ...rest) => warn([], ...rest));
    }
  }
  if (!reporter.hasFailed('serviceAccount.name')) {
    const warn = reporter.rules('serviceAccount.name', 'any pod there can act as the controller', 'warning');
    checkOwnAccount(name || (create ? fullnameOverride : 'default'), warn);
  }
  for (const key of Object.keys(selectorLabels('', '', {})).filter((one) => podLabels[one])) {
    reporter.warning(['podLabels', key], {
      code: 'selector-mismatch',
      message: "replaces a label of the Deployment's selector",
      consequence: 'unless the two are equal, Kubernetes refuses the Deployment',
      fix: 'remove it',
    });
  }
}

export function checkImage({ values, reporter }: CheckedRelease): void {
  const { repository, tag } = values.image ?? {};
  const pull = reporter.rules('image', 'the image cannot be pulled');
  if (!IMAGE.test(`${repository}:latest`)) {
    const fix = 'write it as registry/repository in lower case, and put the tag in image.tag';
    if (!repository) pull(['repository'], 'required', 'is missing', fix);
    else pull(['repository'], 'invalid', `(${show(repository)}) is not a valid repository`, fix);
  } else if (tag && !IMAGE.test(`image:${tag}`)) {
    pull(['tag'], 'invalid', `(${show(tag)}) is not a valid tag`, 'write it like 1.2.3');
  }
}

export function checkMounts(
  { values, reporter }: CheckedRelease,
  mounts: string,
  volumes: string,
  own: string[],
): void {
  values[mounts]?.forEach((mount: k8s.VolumeMount, index: number) => {
    if (own.includes(mount.name) || named(values[volumes], mount.name)) return;
    const fix = `add ${show(mount.name)} to ${volumes}`;
    reporter.error([mounts, elementAt(mount, index)], {
      code: 'missing-reference',
      message: 'has no volume of that name',
      consequence: POD_REFUSED,
      fix,
    });
  });
}
