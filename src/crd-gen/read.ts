import { Crd } from './crd';
import { crdIn } from './shape';
import type * as Manifests from '../manifests';
import type { Document } from '../manifests/document';

/** The CRDs in files, folders at any depth, or `-` for standard input, as kubectl reads them. */
export function readCrds(...inputs: string[]): Crd[] {
  return Array.from(crdDocuments(inputs), ({ value }) => value);
}

/** Like `readCrds`, one at a time and with their origin. Input without any CRD is an error. */
export function* crdDocuments(inputs: readonly string[]): Generator<Document<Crd>> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- js-yaml loads only when a file is read
  const manifests: typeof Manifests = require('../manifests');
  const documents = manifests.readDocuments(inputs);
  let found = false;
  for (const document of manifests.kubernetesObjects(manifests.withoutKustomizations(documents))) {
    const value = crdIn(document);
    if (!value) continue;
    found = true;
    yield { ...document, value };
  }
  if (!found) throw new Error(noCrdsIn(inputs));
}

export function noCrdsIn(inputs: readonly string[]): string {
  const where = inputs.map((input) => (input === '-' ? 'standard input' : input)).join(', ');
  const hint = inputs.includes('-') ? '; helm template needs --include-crds' : '';
  return `no CustomResourceDefinition in ${where}${hint}`;
}
