export type { CacheProps } from './cache';
export * from './registry-cache';
export * from './registry-cache-props';
