import { readFileSync, statSync } from 'node:fs';
import { OutputFile, outputFiles, replacesKustomization } from './out';
import { report } from './report';
import { NewFile, writeFiles } from './write-files';
import { noCrdsIn } from '../../crd-gen/read';
import { crdIn } from '../../crd-gen/shape';
import { slimCrd, SlimOptions } from '../../crd-gen/slim';
import { slimFailure } from '../../crd-gen/slim-report';
import { kubernetesObjects, listFiles } from '../../manifests';
import { Bundle, Format } from '../../manifests/bundle';
import { withoutKustomizations } from '../../manifests/kustomization';
import { isSecret, makeOutputPrivate } from '../../manifests/private-files';

interface Options extends SlimOptions {
  readonly format?: Format;
  readonly out?: string;
}

/** Nothing is written until all input has been read, so that a pipe never hands kubectl half a bundle. */
export function slim(inputs: string[], options: Options): void {
  const messages: string[] = [];
  let [objects, crds, failed] = [0, 0, false];

  const slimFiles = (files: string[], format: Format): { bundle: Bundle; hasSecret: boolean } => {
    const bundle = new Bundle(format);
    let hasSecret = false;
    for (const document of kubernetesObjects(withoutKustomizations(bundle.read(files)))) {
      const crd = crdIn(document);
      const result = crd && slimCrd(crd, options);
      bundle.add(document, result?.crd);
      objects++;
      hasSecret ||= isSecret(document.value);
      if (!result) continue;
      crds++;
      // A copy, because a string that was cut from a document keeps all of its text in memory.
      messages.push(...structuredClone(report(result, options)));
      failed ||= slimFailure(result, options) !== undefined;
    }
    return { bundle, hasSecret };
  };

  const slimFile = ({ input, path, format, keepsFormat }: OutputFile): NewFile => {
    const { bundle, hasSecret } = slimFiles([input], format);
    const stats = input === '-' ? undefined : statSync(input);
    const mode = stats?.isFile() ? stats.mode : undefined;
    const isCopy = stats?.isFile() && keepsFormat && !bundle.isChanged;
    return { path, mode, hasSecret, content: isCopy ? readFileSync(input) : Buffer.concat(bundle.chunks()) };
  };

  if (options.out === undefined) {
    const { bundle, hasSecret } = slimFiles(listFiles(inputs), options.format ?? 'yaml');
    const chunks = bundle.chunks();
    if (!objects) throw new Error(noCrdsIn(inputs));
    if (hasSecret) makeOutputPrivate();
    for (const chunk of chunks) process.stdout.write(chunk);
  } else {
    const files = outputFiles(inputs, options.out, options.format);
    const contents = files.filter((file) => !replacesKustomization(file)).map(slimFile);
    if (!objects) throw new Error(noCrdsIn(inputs));
    writeFiles(
      options.out,
      contents.filter(({ content }) => content.length),
    );
  }

  if (!crds) messages.push(`warning: ${noCrdsIn(inputs)}`);
  if (messages.length) console.error(messages.join('\n'));
  if (failed) process.exitCode = 1;
}
