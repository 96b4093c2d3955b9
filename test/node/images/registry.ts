import { createReadStream, readFileSync, statSync } from 'node:fs';
import { RequestListener } from 'node:http';
import { join } from 'node:path';

export const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

/** By repository, the `user:password` that pulling from it takes. */
export const LOGINS: Record<string, string> = {
  'private/runner': 'platform:runner-password',
  'private/job': 'workflow:job-password',
};

/** Serves the images that `writeImages` put in a folder, each under any tag that no other has. */
export function registry(folder: string): RequestListener {
  return ({ method, url, headers }, response) => {
    const [, repository, kind, reference] = /^\/v2\/(.+)\/(manifests|blobs)\/([\w.:-]+)/.exec(url!) ?? [];
    if (!repository) return response.end();
    if (LOGINS[repository] && headers.authorization !== `Basic ${btoa(LOGINS[repository])}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="registry"' }).end();
    }
    const manifests = JSON.parse(readFileSync(join(folder, 'manifests.json'), 'utf8'));
    const digest = reference.includes(':')
      ? reference
      : (manifests[`${repository}:${reference}`] ?? manifests[repository]);
    const file = digest && statSync(join(folder, digest), { throwIfNoEntry: false });
    if (!file) return response.writeHead(404).end();
    const type = kind === 'blobs' ? 'application/octet-stream' : MANIFEST_TYPE;
    response.writeHead(200, { 'content-type': type, 'content-length': file.size, 'docker-content-digest': digest });
    return method === 'HEAD' ? response.end() : createReadStream(join(folder, digest)).pipe(response);
  };
}
