import * as pulumi from '@pulumi/pulumi';
import { IConstruct } from 'constructs';
import { Deferred } from './inputs';

/** A value with an Output or a Promise allowed in place of any part of it. */
export type DeepInput<T> = pulumi.Input<Parts<T>>;

// A type with no public member is made by a factory, whose arguments are the Inputs. A construct is a cache.
type Parts<T> = T extends readonly (infer Item)[]
  ? DeepInput<Item>[]
  : T extends IConstruct
    ? Deferred<T>
    : T extends object
      ? keyof T extends never
        ? T
        : Inputs<T>
      : T;

/** An object whose every field is a `DeepInput`. */
export type Inputs<T> = { readonly [Key in keyof T]: DeepInput<T[Key]> };
