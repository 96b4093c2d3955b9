import { GITHUB_COM, GitHubTarget, originOf } from '../../rules/github';
import { unless } from '../../sources/data';
import { ABSENT_VALUE } from '../../sources/helm/release';
import { markerIn } from '../../sources/markers';
import { CLIENT_ID, NUMERIC_ID } from '../../upstream';
import { Call, Credential } from '../program/expression';

export function scopeOf(target: GitHubTarget): Call {
  const { enterprise, organization, repository, spelledServerUrl: serverUrl = target.serverUrl } = target;
  const options = unless({ serverUrl }, { serverUrl: GITHUB_COM });
  if (enterprise) return new Call('GitHubScope.enterprise', enterprise, options);
  if (repository) return new Call('GitHubScope.repository', organization, repository, options);
  return new Call('GitHubScope.organization', organization, options);
}

/** Users' files may hold anything here. Without a URL, the server is github.com. */
export function serverOf(url = ''): string {
  return URL.canParse(url) ? originOf(url) : GITHUB_COM;
}

export function serverOfApi(apiUrl: string | undefined): string {
  return serverOf(apiUrl).replace('//api.', '//');
}

/** A value that only holds the place of a credential is no value. */
export function credential(name: string, value?: string): Credential {
  const isReal = value && value !== ABSENT_VALUE && !markerIn(value);
  return new Credential(name, isReal ? value : undefined);
}

/** An App's ids are no secret, so they stay in the source where the input has them. */
export function idOf(name: string, value?: string): string | Credential {
  const id = value?.trim() ?? '';
  return NUMERIC_ID.test(id) || CLIENT_ID.test(id) ? id : credential(name);
}

/** Inline credentials by upstream's keys. `prefix` tells apart several in one construct. */
export function inlineAuth(secret: Record<string, string | undefined>, prefix = ''): Call {
  const { github_token: token, github_app_id: id, github_app_installation_id: installation } = secret;
  if (token || !(id || installation || secret.github_app_private_key)) {
    return new Call('GitHubAuth.token', credential(`${prefix}GITHUB_TOKEN`, token));
  }
  return new Call('GitHubAuth.app', {
    appId: idOf(`${prefix}GITHUB_APP_ID`, id),
    installationId: idOf(`${prefix}GITHUB_APP_INSTALLATION_ID`, installation),
    privateKey: credential(`${prefix}GITHUB_APP_PRIVATE_KEY`, secret.github_app_private_key),
  });
}

export function secretAuth(name: string): Call {
  return new Call('GitHubAuth.fromSecretName', name);
}
