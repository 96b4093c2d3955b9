import { basename } from 'node:path';
import { FileType, typeOf } from './file-type';
import { noHints, Hints, hintsIn } from './hints';
import { Document, flattenLists, InputError, isKubernetesObject } from '../../manifests';
import { explained } from '../../manifests/document';
import { isKustomizationFile } from '../../manifests/kustomization';
import { documentsIn } from '../../manifests/read';
import { isFile } from '../../manifests/walk';
import { valueAt } from '../data';
import { Source, sourceOf } from '../source';

/** A larger file has to do more than mention runners to be parsed. */
const LARGE_BYTES = 5_000_000;

/** A file that was named, found in a folder or referred to. It is searched and parsed at most once, on demand. */
export class InputFile {
  /** As findings show it. */
  public readonly name: string;
  public readonly type: FileType;
  public readonly isKustomization: boolean;
  public isNamed = false;
  /** Whether it is a part of something else, such as a patch or a release's values, and means nothing alone. */
  public isPartOfAnother = false;
  /** Whether what it says of runners has been taken in, or has had its warning. */
  public isHandled = false;
  /** The folder of the chart whose templates it is among. */
  public templateOf?: string;
  /** Why it could not be opened or parsed. */
  public failure?: InputError;

  private searched?: Hints;
  private parsed?: Document[];
  private flat?: Document[];
  private relevant?: boolean;

  constructor(public readonly path: string) {
    this.name = path === '-' ? '<stdin>' : path;
    this.type = typeOf(path);
    this.isKustomization = isKustomizationFile(path);
  }

  public get hints(): Hints {
    // A pipe can be read only once, and whoever gives one means it.
    return (this.searched ??= this.isPipe
      ? { ...noHints(), mentionsRunners: true, deploysRunners: true }
      : (this.attempt(() => hintsIn(this.path, this.type !== 'program')) ?? noHints()));
  }

  public get isPipe(): boolean {
    return this.isNamed && (this.path === '-' || !isFile(this.path));
  }

  /** Whether it is parsed even if nothing asks for it. */
  public get isRelevant(): boolean {
    return (this.relevant ??= this.mayBearOnRunners());
  }

  public set isRelevant(value: boolean) {
    this.relevant = value;
  }

  /** None, if it cannot be parsed. */
  public get documents(): Document[] {
    return (this.parsed ??= this.attempt(() => [...documentsIn(this.path)]) ?? []);
  }

  public get isParsed(): boolean {
    return !!this.parsed;
  }

  /** Its documents and the items of its Lists. Helm prints two lines about a download before a chart's manifests. */
  public get items(): Document[] {
    return (this.flat ??= [...flattenLists(this.documents)].filter(({ value }) => !valueAt(value, 'Pulled')));
  }

  public get objects(): Source[] {
    return this.items.filter(({ value }) => isKubernetesObject(value)).map((item) => this.sourceOf(item));
  }

  /** Its first document, for files that have one only. */
  public get source(): Source | undefined {
    return this.documents[0] && this.sourceOf(this.documents[0]);
  }

  private mayBearOnRunners(): boolean {
    if (this.templateOf !== undefined || ['program', 'prose'].includes(this.type)) return false;
    if (this.isKustomization) return true;
    if (basename(this.path) === 'Chart.yaml' || (this.type !== 'yaml' && !this.isNamed)) return false;
    const { mentionsRunners, deploysRunners, mayBeRelated, isYtt, kinds, bytes } = this.hints;
    if (isYtt || (kinds.size === 1 && kinds.has('CustomResourceDefinition'))) return false;
    return deploysRunners || ((this.isNamed || mentionsRunners || mayBeRelated) && bytes < LARGE_BYTES);
  }

  private sourceOf(document: Document): Source {
    return { ...sourceOf(document), isFound: !this.isNamed };
  }

  private attempt<T>(action: () => T): T | undefined {
    try {
      return explained(this.name, action);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.failure = error;
      return undefined;
    }
  }
}
