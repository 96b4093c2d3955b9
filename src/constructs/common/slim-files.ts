import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { claim } from './claims';
import { Guard, Manifest } from './manifest';
import { SlimCrdsProps } from './slim-props';
import { checkWritable } from './writable';
import { Crd, isCrd, mapRootSchemas } from '../../crd-gen/crd';
import { ANNOTATION_LIMIT, appliedSize } from '../../crd-gen/measure';
import { noCrdsIn } from '../../crd-gen/read';
import { Schema } from '../../crd-gen/schema';
import { crdIn } from '../../crd-gen/shape';
import { slimCrd } from '../../crd-gen/slim';
import { count, slimFailure, slimWarnings } from '../../crd-gen/slim-report';
import { mapSchema } from '../../crd-gen/walk';
import {
  Document,
  errorAt,
  InputError,
  KubernetesObject,
  kubernetesObjects,
  listFiles,
  readDocuments,
  withoutKustomizations,
} from '../../manifests';
import { formatPath, problemsOf, Report } from '../../rules/problem';

const USE_COMMAND = 'run `actions-runners crd slim` and install its output outside cdk8s';

/** Adds the objects in `props.files` to a construct. */
export function includeFiles(scope: Construct, props: SlimCrdsProps, report: Report): ApiObject[] {
  try {
    // What is synthesised must not depend on whether the files lie in a Git repository.
    const files = listFiles(props.files, { honoursGitignore: false });
    const documents = kubernetesObjects(withoutKustomizations(readDocuments(files)));
    const objects = Array.from(documents, (document) => include(scope, document, props, report));
    if (!objects.some(isCrd)) {
      report(['files'], 'invalid', `hold ${noCrdsIn(props.files)}`, 'name the files that have the CRDs');
    }
    return objects;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report(['files'], 'invalid', `cannot be included: ${error.message}`, 'correct the file or its path');
    return [];
  }
}

function include(
  scope: Construct,
  document: Document<KubernetesObject>,
  props: SlimCrdsProps,
  report: Report,
): ApiObject {
  const crd = crdIn(document);
  const object = crd ? slimmed(scope, crd, props, report) : document.value;
  checkWritable(object, (path, code, message, _fix, consequence) => {
    const line = document.lineOf(path.map((key) => (typeof key === 'object' ? key.index : key)));
    const place = `at ${document.file}:${line}: ${formatPath(path.slice(-3))}`;
    report(['files'], code, `${place} ${message}`, USE_COMMAND, consequence);
  });

  const { apiVersion, kind, metadata } = document.value;
  const id = crd?.metadata.name ?? [apiVersion, kind, metadata?.namespace, metadata?.name].filter(Boolean).join('-');
  const first = claim(Chart.of(scope), `included ${id}`, scope);
  if (first) throw errorAt(document, [], `${first.node.path} already includes this ${kind}`);
  return crd ? new Manifest(scope, id, object, checkStillFits) : new ApiObject(scope, id, object);
}

function slimmed(scope: Construct, full: Crd, props: SlimCrdsProps, report: Report): Crd {
  // The chart's labels count towards the size too.
  const metadata = {
    ...full.metadata,
    labels: { ...Chart.of(scope).labels, ...(full.metadata.labels as object), ...props.labels },
    annotations: { ...full.metadata.annotations, ...props.annotations },
  };
  const writable = mapRootSchemas({ ...full, metadata }, (root) => mapSchema(root, withWritableDescription));
  const result = slimCrd(writable, props);
  for (const warning of slimWarnings(result, props)) console.warn(`warning: ${scope.node.path}: ${warning}`);

  const failure = slimFailure(result, props);
  if (failure) {
    const ways = [
      result.fits && 'lower headroom',
      !props.collapse && 'set collapse',
      "use cdk8s's Include and server-side apply",
    ];
    report(['files'], 'too-large', `hold a CRD that is too large: ${failure}`, ways.filter(Boolean).join(', or '));
  }
  return result.crd;
}

/** Prose is worth no error, so what cdk8s would write wrongly in it becomes a space. */
function withWritableDescription(schema: Schema): Schema {
  const { description } = schema;
  if (!description || !problemsOf((report) => checkWritable(description, report)).length) return schema;
  return { ...schema, description: description.replace(/[\s\p{Cc}\p{Cs}\ufffe\uffff]+/gu, ' ').trim() };
}

const checkStillFits: Guard = (crd, _patched, report) => {
  const excess = appliedSize(crd) - ANNOTATION_LIMIT;
  if (excess <= 0) return;
  const message = `and patches that were added later leave the CRD ${count(excess)} bytes too large`;
  report(['metadata'], 'too-large', message, 'raise headroom');
};
