import { Report } from './problem';

/** A CA bundle is given as PEM text, or as that in base64. */
export function bytesOfBundle(caBundle: string): Buffer {
  return Buffer.from(caBundle, caBundle.includes('-----BEGIN') ? 'utf8' : 'base64');
}

export function checkCaBundle(caBundle: string, report: Report): void {
  const isBase64 = /^([a-z\d+/]{4})*[a-z\d+/]{2}[a-z\d+/=]{2}$/i.test(caBundle.replace(/\r?\n/g, ''));
  if (bytesOfBundle(caBundle).includes('PRIVATE KEY')) {
    const message = 'holds a private key, which would be published';
    report(['caBundle'], 'exposed-credentials', message, "give only the CA's certificate");
  } else if (!isBase64 && !/-----BEGIN CERTIFICATE-----\r?\n/.test(caBundle)) {
    const fix = "give the content of the CA's PEM file, with its line breaks";
    report(['caBundle'], 'certificate', 'is not a certificate', fix);
  }
}
