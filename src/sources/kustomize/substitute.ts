import { Resource } from './resource';
import { ifReadable, parseDocuments } from '../../manifests';
import { mapTexts, pathOfText, valueAt } from '../data';
import { itemsOf, Source } from '../source';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

/** `$$` stands for `$`. Flux knows more of the shell's forms; those stay markers. */
const VARIABLE = /\$\$(?=\{)|\$\{([A-Za-z_]\w*)(?::?[=-]((?:[^{}$]|\$(?!\{)){0,1000}))?\}/g;

/** Text that Kustomize writes without quotes, and that therefore gets the type of what is put into it. */
const UNQUOTED = /^(?![\s"'*&!|>%@`#,[\]{}])(?!.*(: | #|:$| $)).*$/;

/**
 * Applies the `postBuild` of a Flux Kustomization. A variable that the files do not show stays a marker, since it may
 * come from a Secret, or from a patch that is not among them.
 */
export function substituted(
  resources: Resource[],
  flux: Source,
  findConfigMap: (name: unknown) => Resource | undefined,
): Resource[] {
  const { postBuild } = flux.value.spec;
  const hasVariable = ({ value }: Resource): boolean =>
    ![value.metadata?.labels, value.metadata?.annotations].some((set) => valueAt(set, [OPT_OUT]) === 'disabled') &&
    !!pathOfText(value, (text) => text.includes('${'));
  const affected = new Set(postBuild ? resources.filter(hasVariable) : []);
  if (!affected.size) return resources;

  // Secrets are not read, so that what they hold cannot reach findings or an app's source.
  const holders = itemsOf(flux, 'spec', 'postBuild', 'substituteFrom').map(({ value }) =>
    value?.kind === 'ConfigMap' ? findConfigMap(value.name) : undefined,
  );
  const entries = [...holders.map((holder) => holder?.value.data), postBuild.substitute].flatMap((set) =>
    Object.entries(set ?? {}),
  );
  const variables = new Map(entries.map(([name, value]) => [name, String(value ?? '').replaceAll('\n', '')]));
  if (!variables.size && postBuild.substituteStrategy !== 'Always') return resources;

  const fill = (marker: string, name?: string, fallback?: string): string => {
    if (!name) return '$';
    if (variables.has(name)) return variables.get(name) || (fallback ?? '');
    return holders.every(Boolean) ? (fallback ?? marker) : marker;
  };
  const replace = (text: string): unknown => {
    const filled = text.replace(VARIABLE, fill);
    return filled !== text && UNQUOTED.test(text) ? parsed(filled) : filled;
  };
  return resources.map((one) => {
    if (!affected.has(one)) return one;
    const { apiVersion, kind } = one.value;
    return { ...one, value: { ...(mapTexts(one.value, replace) as object), apiVersion, kind } };
  });
}

function parsed(text: string): unknown {
  const document = ifReadable(() => [...parseDocuments(`value: ${text}`, '')][0]);
  return document ? valueAt(document.value, 'value') : text;
}
