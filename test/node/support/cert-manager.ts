import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nodeFile } from './cluster';
import { selfSigned } from '../../cluster/support/certificates';

const EXTENDED_USAGES: Record<string, string> = { 'server auth': 'serverAuth', 'client auth': 'clientAuth' };

/** Stands in for cert-manager and one CA. */
export class CertManager {
  private readonly ca = selfSigned('DNS:ca.test', 'ca');
  private readonly caFile = join(mkdtempSync(nodeFile('ca-')), 'ca.pem');

  constructor() {
    writeFileSync(this.caFile, this.ca.key + this.ca.cert);
  }

  /** The objects, with Secrets in place of cert-manager's own. */
  public issue(objects: any[]): any[] {
    return objects.flatMap((object) => {
      if (!object.apiVersion.startsWith('cert-manager.io/')) return object;
      return object.kind === 'Certificate' && !object.spec.isCA ? this.secretFor(object) : [];
    });
  }

  private secretFor({ metadata: { namespace }, spec }: any) {
    const { secretName, commonName = 'unnamed', dnsNames = [], usages = [] } = spec;
    const extensions = [
      'basicConstraints=CA:FALSE',
      `extendedKeyUsage=${usages.flatMap((usage: string) => EXTENDED_USAGES[usage] ?? [])}`,
      ...(dnsNames.length ? [`subjectAltName=${dnsNames.map((name: string) => `DNS:${name}`)}`] : []),
    ];
    const args = [
      ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout -'.split(' '),
      ...['-subj', `/CN=${commonName}`, '-CA', this.caFile],
      ...extensions.flatMap((extension) => ['-addext', extension]),
    ];
    const pem = execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' });
    const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
    const stringData = { 'tls.key': key, 'tls.crt': cert, 'ca.crt': this.ca.cert };
    return { apiVersion: 'v1', kind: 'Secret', metadata: { name: secretName, namespace }, stringData };
  }
}
