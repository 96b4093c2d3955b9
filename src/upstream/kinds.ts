export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export function defineKind(apiVersion: string, kind: string, namespaced = true): Kind {
  return { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced };
}

/** The core API group is ''. */
export function groupOf({ apiVersion }: { readonly apiVersion: string }): string {
  return apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
}
