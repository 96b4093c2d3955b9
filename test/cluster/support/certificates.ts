import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';

/** The private key of a GitHub App. */
export const APP_KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs1',
  format: 'pem',
}) as string;

/** A self-signed certificate, which is thus its own CA. `name` is such as `DNS:example.svc` or `IP:127.0.0.1`. */
export function selfSigned(name: string, subject = 'test') {
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout -'.split(' ');
  const pem = execFileSync('openssl', [...args, '-subj', `/CN=${subject}`, '-addext', `subjectAltName=${name}`], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  return { key, cert };
}
