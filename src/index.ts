export * from './apis/public';
export * from './constructs/common';
export * from './constructs/scale-set';
export * from './constructs/caches';
export * from './constructs/garo';
export * from './constructs/legacy';
export * as k8s from './k8s';
export { ValidationError } from './rules/problem';
