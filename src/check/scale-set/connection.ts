import { checkVault } from '../../rules/credentials';
import { checkText, DATA_KEY, OBJECT_NAME } from '../../rules/formats';
import { SCALE_SET_RULES } from '../../rules/scale-set-rules';
import { isBlank } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { CheckedRelease, NOT_RENDERED } from '../checked';

type Values = CheckedRelease['values'];

const UNREACHED = 'GitHub is not reached';
const NO_CREDENTIALS = 'the controller finds no credentials';

/** Checks how a pool reaches GitHub and its credentials, in the chart's values or an AutoscalingRunnerSet's spec. */
export function checkConnection(settings: Values, reporter: Reporter): void {
  const { proxy = {}, githubServerTLS: tls } = settings;
  checkProxyServers(proxy, reporter.within('proxy'));
  if (!isBlank(tls)) checkCertificate(tls, reporter);
  for (const key of ['keyVault', 'vaultConfig']) if (settings[key]?.type) checkVaultAt(key, settings, reporter);
  if (proxy.https && !proxy.noProxy?.some((host: string) => /^\*$|^[\d.]+(\/\d+)?$|::/.test(host))) {
    reporter.warning('proxy.noProxy', {
      code: 'api-server-proxied',
      message: "lacks the API server's address",
      consequence: 'the listener sends its Kubernetes requests to the proxy',
      fix: "add the cluster's service range, such as 10.96.0.0/12",
    });
  }
}

function checkProxyServers(proxy: Values, reporter: Reporter): void {
  for (const scheme of ['http', 'https'].filter((name) => proxy[name])) {
    // An address with a password in it works, though a Secret is the place for that.
    const server = { ...proxy[scheme], url: proxy[scheme].url?.replace(/\/\/[^/]*@/, '//') };
    SCALE_SET_RULES['scale-set.ProxyServerConfig'](server, reporter.rules(scheme, UNREACHED));
  }
}

function checkCertificate({ certificateFrom }: Values, reporter: Reporter): void {
  const report = reporter.rules('githubServerTLS.certificateFrom.configMapKeyRef', UNREACHED);
  const reference = certificateFrom?.configMapKeyRef;
  if (!reference) return report([], 'required', 'is missing', 'set it', NOT_RENDERED);
  checkText(reference.name, OBJECT_NAME, ['name'], report);
  checkText(reference.key, DATA_KEY, ['key'], report);
}

function checkVaultAt(key: string, settings: Values, reporter: Reporter): void {
  const { azureKeyVault = {}, proxy = {} } = settings[key];
  const [inVault, inName] = [[key, 'azureKeyVault'], ['githubConfigSecret']].map((at) =>
    reporter.rules(at, NO_CREDENTIALS),
  );
  const secretName = settings.githubConfigSecret;
  if (typeof secretName !== 'string') {
    return inName([], 'credentials', 'does not name an entry of the vault', "give the entry's name");
  }
  checkVault({ url: '', ...azureKeyVault, secretName }, (path, ...problem) =>
    path[0] === 'secretName' ? inName([], ...problem) : inVault(path, ...problem),
  );
  checkProxyServers(proxy, reporter.within([key, 'proxy']));
}
