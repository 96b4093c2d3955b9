// Loading this module changes two things about the files that cdk8s writes, since it has no option for either. Every
// output type goes through `Yaml.save`. Wrapping the app's `synth` would miss Python and Go, whose calls go to the class.
import { writeFileSync } from 'node:fs';
import { Yaml } from 'cdk8s';
import { isSecret, writePrivateFile } from '../../manifests/private-files';

const save = Yaml.save.bind(Yaml);

Yaml.save = (file: string, objects: any[]): void => {
  // cdk8s writes no bytes for an empty chart. `apply` refuses such a file, since a failed write leaves the same.
  if (!objects.length) writeFileSync(file, '# No objects.\n');
  else if (objects.some(isSecret)) writePrivateFile(file, Yaml.stringify(...objects));
  else save(file, objects);
};
