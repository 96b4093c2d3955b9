import { Yaml } from 'cdk8s';
import { isSecret, writePrivateFile } from '../../manifests/private-files';

let isInstalled = false;

/**
 * Has cdk8s write each file that holds a Secret for its owner alone. It has no option for that, and every output type
 * goes through `Yaml.save`. Wrapping the app's `synth` would miss Python and Go, whose calls go to the class.
 */
export function saveSecretsPrivately(): void {
  if (isInstalled) return;
  isInstalled = true;
  const save = Yaml.save.bind(Yaml);
  Yaml.save = (file: string, objects: any[]): void =>
    objects.some(isSecret) ? writePrivateFile(file, Yaml.stringify(...objects)) : save(file, objects);
}
