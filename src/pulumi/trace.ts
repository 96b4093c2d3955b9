import { App } from 'cdk8s';
import { differences } from './differences';
import { ResolvedInputs, HiddenInput } from './inputs';
import { markAllSecret, Mark } from './marks';
import { nameIn } from './names';
import { cannotBeSecret, describePlainText, plainTextOf } from './plain-text';
import { findStandIns, MustBeKnownError } from './stand-ins';
import { Declared, ObjectJson, synthesise, Synthesis } from './synthesis';
import { vary } from './vary';
import { HAS_PLACEHOLDERS } from '../constructs/common/context';
import { QUIET } from '../constructs/common/warn';
import type { KeyPath } from '../manifests';

// Constructs take plain values, and hash, encode and split them. So they get the real values, and the fields that come
// from an input are found by synthesising again with another value and seeing what changes.

export type Declare = (app: App, props: any) => Declared;

export interface Traced {
  /** Plain values throughout, with stand-ins for what is unknown. */
  readonly synthesis: Synthesis;
  readonly marks: readonly Mark[];
  readonly warnings: readonly string[];
  /** Synthesises with other values for some inputs. Gives nothing if they are refused. */
  readonly attempt: (values: Iterable<readonly [HiddenInput, unknown]>) => Synthesis[];
}

/** Synthesises, and finds the fields that come from unknown inputs. */
export function traceUnknowns(inputs: ResolvedInputs, declare: Declare): Traced {
  const build = (values: ReadonlyMap<HiddenInput, unknown>, isTrial = false): Synthesis =>
    synthesise((app) => {
      // A warning about a value that the user never gave would only mislead.
      app.node.setContext(QUIET, isTrial);
      app.node.setContext(HAS_PLACEHOLDERS, unknowns.length > 0);
      return declare(app, inputs.props(app, values));
    });
  const unknowns = inputs.hiddenInputs.filter((input) => !input.isKnown);
  const { result: base, substitutes, forms } = findStandIns(unknowns, build);
  const attempt: Traced['attempt'] = (values) => {
    try {
      return [build(new Map([...substitutes, ...values]), true)];
    } catch {
      return [];
    }
  };

  const warnings: string[] = [];
  const marks = unknowns.flatMap((input): Mark[] => {
    const attemptEach = (values: unknown[]): Synthesis[] => values.flatMap((value) => attempt([[input, value]]));
    const variants = attemptEach(forms.get(input)!.slice(1));
    if (!variants.length) variants.push(...attemptEach(vary(substitutes.get(input))));

    for (const variant of variants) {
      const renamed = firstChanged(base, variant, resourceIdentity);
      if (renamed) throw new MustBeKnownError(input, `it decides the name or namespace of an object (${renamed.kind})`);
    }
    const notKnown = `${input.label} is not known yet, and`;
    if (variants.some(({ objects }) => objects.size !== base.objects.size)) {
      warnings.push(`${notKnown} decides which objects exist: the update may add or leave out some`);
    }
    if (!variants.length) {
      warnings.push(`${notKnown} cannot be traced to its fields: all that it may set show as unknown`);
    }
    const paths = variants.length ? variants.flatMap((variant) => changes(base, variant)) : specFields(base);
    return paths.map((path) => ({ path, as: 'unknown' }));
  });
  return { synthesis: base, marks, warnings, attempt };
}

/** Also finds the fields that come from secrets. One other value is enough only for code that we know: our own. */
export function traceConstructs(inputs: ResolvedInputs, declare: Declare): Traced {
  const traced = traceUnknowns(inputs, declare);
  return { ...traced, marks: [...traced.marks, ...secretsOf(inputs).flatMap((input) => secretFields(input, traced))] };
}

export function secretsOf({ hiddenInputs }: ResolvedInputs): HiddenInput[] {
  return hiddenInputs.filter(({ isSecret, isKnown }) => isSecret && isKnown);
}

function secretFields(input: HiddenInput, { synthesis: base, attempt }: Traced): Mark[] {
  const varied = vary(input.value).flatMap((value) => attempt([[input, value]]));
  // No other value is valid, as for a keyword. Leaving it out still shows whether the names need it.
  const variants = varied.length ? varied : attempt([[input, undefined]]);
  const quotesIt = (manifest: ObjectJson): boolean =>
    plainTextOf(manifest).toLowerCase().includes(String(input.value).toLowerCase());
  const exposed = variants.length
    ? variants.map((variant) => firstChanged(base, variant, plainTextOf)).find(Boolean)
    : [...base.objects.values()].map(({ manifest }) => manifest).find(quotesIt);
  if (exposed) throw cannotBeSecret([input], `it decides ${describePlainText(exposed)}`);

  const paths = variants.length
    ? variants.flatMap((variant) => changes(base, variant))
    : Object.keys(base.outputs).map((key) => ['outputs', key]);
  const isCompared = (key: string): boolean => varied.length > 0 && varied.every(({ objects }) => objects.has(key));
  const others = [...base.objects.keys()].filter((key) => !isCompared(key));
  return [...paths.map((path): Mark => ({ path, as: 'secret' })), ...markAllSecret(base, others)];
}

function changes(base: Synthesis, variant: Synthesis): KeyPath[] {
  const inObjects = [...base.objects].flatMap(([key, { manifest }]) => {
    const other = variant.objects.get(key)?.manifest ?? manifest;
    return differences(manifest, other).map((path) => ['objects', key, ...path]);
  });
  return [...inObjects, ...differences(base.outputs, variant.outputs).map((path) => ['outputs', ...path])];
}

/** The fields that may come from an unknown input for which only one value was accepted. */
function specFields({ objects }: Synthesis): KeyPath[] {
  return [...objects].flatMap(([key, { manifest }]) => {
    const fields = manifest.kind === 'CustomResourceDefinition' ? [] : Object.keys(manifest.spec ?? {});
    // An unknown selector would make the preview promise a replacement.
    return fields.filter((field) => field !== 'selector').map((field) => ['objects', key, 'spec', field]);
  });
}

/** What of an object is in its URN, which leaves out the component's own namespace. */
function resourceIdentity(manifest: ObjectJson, own: Synthesis): string {
  const { namespace } = manifest.metadata;
  return `${nameIn(own.namespace, manifest)}/${namespace === own.namespace ? '' : namespace}`;
}

/** The first object of which a part is different in the variant, or which has given way to another. */
export function firstChanged(
  base: Synthesis,
  variant: Synthesis,
  partOf: (manifest: ObjectJson, synthesis: Synthesis) => string,
): ObjectJson | undefined {
  const hasOthers = [...variant.objects.keys()].some((key) => !base.objects.has(key));
  for (const [key, { manifest }] of base.objects) {
    const other = variant.objects.get(key)?.manifest;
    const isSameType = other?.apiVersion === manifest.apiVersion && other.kind === manifest.kind;
    if (other ? !isSameType || partOf(other, variant) !== partOf(manifest, base) : hasOthers) return manifest;
  }
  return undefined;
}
