import { legacySettingsOf } from './kinds';
import { KubeObject } from './objects';

/** The host and the path of a GitHub URL, such as `github.com/Acme/shop`, without what GitHub takes no notice of. */
export function addressOf(url: string): string {
  return url
    .trim()
    .replace(/^\w+:\/\/(?:[^/]*@)?(?:www\.(?=github\.com(?:[:/]|$)))?([^/]*?)(?::443)?(?=\/|$)/i, '$1')
    .split('/')
    .filter(Boolean)
    .join('/');
}

/** Where a pool of any controller registers its runners. Only a scale set names its server. */
function spelledScopeOf(pool: KubeObject): string {
  const { githubConfigUrl, enterprise, organization, repository } = legacySettingsOf(pool);
  const owners = enterprise ? ['enterprises', enterprise] : [organization, repository];
  return addressOf(String(githubConfigUrl ?? '')) || owners.filter(Boolean).join('/');
}

/** `github.com/acme/shop`, for every spelling that GitHub takes for it. */
export function scopeOf(pool: KubeObject): string {
  return spelledScopeOf(pool).toLowerCase();
}

/** `acme`, `acme/shop` or `enterprises/acme`, on whatever server. */
export function ownerOf(pool: KubeObject): string {
  return pool.spec?.githubConfigUrl ? scopeOf(pool).replace(/^[^/]*\//, '') : scopeOf(pool);
}

/** For people: `acme`, `acme/shop`, `enterprises/acme` or `github.example.com/acme`. */
export function scopeTitle(pool: KubeObject): string {
  return spelledScopeOf(pool).replace(/^github\.com\//i, '');
}

/** The pools may be of different controllers. */
export function hasSameScope(one: KubeObject, other: KubeObject): boolean {
  return scopeTitle(one).toLowerCase() === scopeTitle(other).toLowerCase();
}
