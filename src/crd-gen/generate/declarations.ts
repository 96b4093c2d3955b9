import type * as TypeScript from 'typescript';
import { PRESERVE_UNKNOWN, Schema } from '../schema';
import { Comments } from './comments';
import { assertCompiles, Compiler, createProgram, errorAt, hasFlag, loadCompiler } from './compiler';
import { scalarSchemaOf } from './scalars';
import { Tag } from './tags';

export interface DeclarationOptions {
  /** Names an interface's definition. Interfaces that get the same name are told apart by a number. */
  readonly nameOf?: (name: string, file: string) => string;
  /** Gives the schema of a class, or of an interface with methods. Without it they are refused. */
  readonly opaque?: (name: string, tags: Tag[]) => Schema;
  /** Gives the schema of a value that is either text or an object. Without it, such a type is refused. */
  readonly textOr?: (object: Schema) => Schema;
}

export interface ExportedInterface {
  readonly name: string;
  readonly tags: Tag[];
  readonly node: TypeScript.Node;
  /** Adds the interface and all that it reaches to the definitions, and gives a reference to it. */
  readonly reference: () => Schema;
}

type Type = TypeScript.Type;

/** Far deeper than real types go. A generic type can grow without ever repeating itself. */
const MAX_NESTING = 100;
const USE_UNKNOWN = 'use `unknown` to store the value unchecked';

/** Reads TypeScript declarations as schemas. An interface becomes a definition, and `{ $ref: name }` where it is used. */
export class Declarations {
  public readonly definitions: Record<string, Schema> = {};
  private readonly ts: Compiler;
  private readonly program: TypeScript.Program;
  private readonly checker: TypeScript.TypeChecker;
  private readonly comments: Comments;
  private readonly ids = new Map<Type, number>();
  /** The definition of each object type or union of them, by their ids. */
  private readonly names = new Map<string, string>();
  private nesting = 0;

  constructor(
    files: string[],
    private readonly options: DeclarationOptions = {},
  ) {
    this.ts = loadCompiler(files[0]);
    this.program = createProgram(this.ts, files);
    this.checker = this.program.getTypeChecker();
    this.comments = new Comments(this.ts, this.checker);
  }

  public assertCompiles(): void {
    assertCompiles(this.ts, this.program);
  }

  public interfacesOf(file: string, { aliases = false } = {}): ExportedInterface[] {
    const { Interface, TypeAlias } = this.ts.SymbolFlags;
    const module = this.checker.getSymbolAtLocation(this.program.getSourceFile(file)!);
    const symbols = (module ? this.checker.getExportsOfModule(module) : []).map((s) => this.comments.resolve(s));
    return [...new Set(symbols)]
      .filter((symbol) => hasFlag(symbol, Interface) || (aliases && hasFlag(symbol, TypeAlias)))
      .map((symbol) => {
        const node = symbol.declarations![0];
        return {
          name: this.ts.getNameOfDeclaration(node)?.getText() ?? symbol.name,
          tags: this.comments.tagsOf(symbol),
          node,
          reference: () => this.schemaOf([this.checker.getDeclaredTypeOfSymbol(symbol)], node),
        };
      });
  }

  /** The schema of a value that has any one of `types`. */
  private schemaOf(types: readonly Type[], node: TypeScript.Node): Schema {
    const { Any, Unknown, Null } = this.ts.TypeFlags;
    if (types.some((type) => hasFlag(type, Any, Unknown))) return { [PRESERVE_UNKNOWN]: true };
    const members = this.membersOf(types);
    const values = members.filter((member) => !hasFlag(member, Null));
    if (!values.length) throw errorAt(node, 'this type has no value that a CRD can hold');

    if (++this.nesting > MAX_NESTING) throw errorAt(node, `this type is nested without end; ${USE_UNKNOWN}`);
    const schema = scalarSchemaOf(this.ts, values) ?? this.compoundSchemaOf(values, node);
    this.nesting--;
    return values.length < members.length ? { ...schema, nullable: true } : schema;
  }

  private membersOf(types: readonly Type[]): Type[] {
    const { Undefined, Void, Never } = this.ts.TypeFlags;
    const members = types.flatMap((type) => (type.isUnion() ? type.types : [type]));
    return [...new Set(members)].filter((member) => !hasFlag(member, Undefined, Void, Never));
  }

  private compoundSchemaOf(types: Type[], node: TypeScript.Node): Schema {
    const { Object: ObjectType, Intersection, NonPrimitive } = this.ts.TypeFlags;
    const isList = (type: Type): boolean => this.checker.isArrayLikeType(type);
    if (types.every(isList)) {
      const items = types.map((type) => type.getNumberIndexType()!);
      return { type: 'array', items: this.schemaOf(items, node) };
    }

    const written = (): string => types.map((type) => this.checker.typeToString(type)).join(' | ');
    const isObject = (type: Type): boolean => hasFlag(type, ObjectType, Intersection, NonPrimitive) && !isList(type);
    const objects = types.filter((type) => !hasFlag(type, this.ts.TypeFlags.String));
    if (this.options.textOr && objects.length < types.length && objects.every(isObject)) {
      return this.options.textOr(this.schemaOf(objects, node));
    }
    if (!types.every(isObject)) throw errorAt(node, `a CRD cannot express the type ${written()}; ${USE_UNKNOWN}`);
    if (types.some((type) => hasFlag(type, NonPrimitive))) return { type: 'object', [PRESERVE_UNKNOWN]: true };

    const behaving = types.find((type) => type.isClass() || type.getCallSignatures().length || this.hasMethods(type));
    if (behaving) {
      const symbol = behaving.aliasSymbol ?? behaving.getSymbol();
      if (symbol && this.options.opaque) return this.options.opaque(symbol.name, this.comments.tagsOf(symbol));
      throw errorAt(node, `${written()} is not plain data, so a CRD cannot hold it`);
    }
    if (types.every((type) => valuesOf(type) && !type.getProperties().length)) {
      const values = types.map((type) => valuesOf(type)!);
      return { type: 'object', additionalProperties: this.schemaOf(values, node) };
    }

    for (const type of types) if (!this.ids.has(type)) this.ids.set(type, this.ids.size);
    const key = types.map((type) => this.ids.get(type)).join();
    return { $ref: this.names.get(key) ?? this.define(key, types, node) };
  }

  private hasMethods(type: Type): boolean {
    return type.getProperties().some((member) => hasFlag(member, this.ts.SymbolFlags.Method));
  }

  /** A CRD has no unions of objects, so several types become one object with the fields of all. */
  private define(key: string, types: Type[], node: TypeScript.Node): string {
    const symbol = types.length === 1 ? (types[0].aliasSymbol ?? types[0].getSymbol()) : undefined;
    const source = (symbol?.declarations?.[0] ?? node).getSourceFile();
    const own = symbol?.name ?? types.map((type) => this.checker.typeToString(type)).join(' | ');
    const wanted = this.options.nameOf?.(own, source.fileName) ?? own;
    const name = wanted in this.definitions ? `${wanted}${this.names.size}` : wanted;
    this.names.set(key, name);
    // Claims the name first, so that a recursive type ends at its own reference.
    this.definitions[name] = {};

    const properties: [string, Schema][] = [];
    const required: string[] = [];
    for (const field of [...new Set(types.flatMap((type) => type.getProperties().map((m) => m.name)))].sort()) {
      const members = types
        .flatMap((type) => type.getProperty(field) ?? [])
        .filter((member) => this.membersOf([this.checker.getTypeOfSymbol(member)]).length);
      if (!members.length) continue;
      const fieldTypes = members.map((member) => this.checker.getTypeOfSymbol(member));
      const schema = this.schemaOf(fieldTypes, members[0].declarations?.[0] ?? node);
      properties.push([field, this.comments.annotate(schema, members[0])]);
      if (members.length === types.length && !members.some((member) => this.isOptional(member))) required.push(field);
    }

    const schema: Schema = {
      type: 'object',
      ...(properties.length && { properties: Object.fromEntries(properties) }),
      ...(required.length && { required }),
      ...(types.some(valuesOf) && { [PRESERVE_UNKNOWN]: true }),
    };
    // The comments on `Partial` and its like are about them, not about the user's type.
    const isOwn = symbol && !this.program.isSourceFileDefaultLibrary(source);
    this.definitions[name] = isOwn ? this.comments.annotate(schema, symbol) : schema;
    return name;
  }

  private isOptional(member: TypeScript.Symbol): boolean {
    const type = this.checker.getTypeOfSymbol(member);
    const mayBeUndefined = type.isUnion() && type.types.some((part) => hasFlag(part, this.ts.TypeFlags.Undefined));
    return hasFlag(member, this.ts.SymbolFlags.Optional) || mayBeUndefined;
  }
}

/** The type of a map's values. */
function valuesOf(type: Type): Type | undefined {
  return type.getStringIndexType() ?? type.getNumberIndexType();
}
