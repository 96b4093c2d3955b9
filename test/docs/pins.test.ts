import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES } from './pages';
import { ROOT } from '../support/paths';

/** A runner's image with a release of the runner in its tag, or with a digest. GitHub refuses it within months. */
const PIN = /runner[\w-]*(?::[\w.-]*?\d+\.\d{3}\.\d+|(?::[\w.-]+)?@sha256:\w+)|RUNNER_VERSION\W+\d+\.\d+/g;

const examples = readdirSync(join(ROOT, 'examples'), { recursive: true })
  .map((name) => `examples/${name}`)
  .filter((name) => /\.(ts|py|go|json|yaml)$/.test(name) && !/\/(node_modules|dist)\//.test(name))
  .map((name) => ({ name, text: readFileSync(join(ROOT, name), 'utf8') }));

test.each([
  'ghcr.io/actions/actions-runner:2.329.0',
  'summerwind/actions-runner-dind:v2.311.0-ubuntu-22.04',
  'ghcr.io/actions/actions-runner:latest@sha256:ab12',
])('%s is a pin', (image) => expect(image.match(PIN)).toHaveLength(1));

test('no example or page pins a runner', () => {
  expect(examples.map(({ name }) => name)).toContain('examples/production/main.ts');
  const pins = [...PAGES, ...examples].flatMap(
    ({ name, text }) => text.match(PIN)?.map((pin) => `${name}: ${pin}`) ?? [],
  );
  expect(pins).toEqual([]);
});
