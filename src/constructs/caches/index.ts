export * from './build-cache';
export { BuildCacheCertificates, type BuildCacheSecrets } from './build-cache-certificates';
export * from './build-cache-props';
export type { CacheProps } from './cache';
export * from './registry-cache';
export * from './registry-cache-props';
