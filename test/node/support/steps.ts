import { TestServer } from './servers';
import { Step } from '../../e2e/support/actions/job';

/** A JavaScript action, which runs on the Node in the runner's `externals`. */
export function nodeAction(source: string): Step {
  return { action: { 'action.yml': 'runs: { using: node20, main: index.js }', 'index.js': source } };
}

/** An action that the runner builds from a Dockerfile, and that runs this shell script. Its input `who-to-greet` is `world`. */
export function dockerAction(script: string): Step {
  const Dockerfile = 'FROM busybox\nCOPY main.sh /\nENTRYPOINT ["sh", "/main.sh"]';
  const metadata = 'inputs: { who-to-greet: { default: world } }\nruns: { using: docker, image: Dockerfile }';
  return { action: { 'action.yml': metadata, Dockerfile, 'main.sh': script } };
}

/** Steps in which curl, git and a Node action each print their name if they can fetch from a site. */
export function clientsThatReach({ url }: TestServer): Step[] {
  return [
    `if curl -sf ${url}; then echo curl; fi`,
    `if git ls-remote ${url}/repository.git 2>/dev/null; then echo git; fi`,
    nodeAction(`require('https').get('${url}', (page) => (console.log('node'), page.destroy())).on('error', () => {})`),
  ];
}

/** What `clientsThatReach` prints when all do. */
export const ALL_CLIENTS = ['curl', 'git', 'node'];

/** A job's `services`, of which `web` answers "served". */
export const SERVICES = { web: { image: 'httpd', ports: ['8000:8000'] } };

/** Fetches from that service, which may still be starting. */
export function fetchFrom(host: string) {
  return `curl -s --retry 300 --retry-delay 1 --retry-all-errors http://${host}:8000`;
}

/** Calls the API server as a client in a pod does. */
export const CALL_API_SERVER =
  'curl -sSf --cacert /var/run/secrets/kubernetes.io/serviceaccount/ca.crt https://$KUBERNETES_SERVICE_HOST/version';
