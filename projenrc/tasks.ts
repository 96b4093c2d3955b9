import { cdk8s } from 'projen';

export function configureTasks(project: cdk8s.ConstructLibraryCdk8s): void {
  project.tasks.addEnvironment('JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION', '20');
  project.defaultTask?.reset('tsx .projenrc.ts');
  project.removeTask('clobber');

  const prepare = project.addTask('lib', {
    description: 'Build lib/ and bundled/, unless they are newer than the source',
    exec: 'tsx build-tools/lib.ts',
  });
  // npm runs `postprepare` after `npm ci`, and when it installs from git. With `prepare`, it would also warn of a script
  // whenever someone installs the tarball.
  for (const event of ['postprepare', 'prepack']) project.setScript(event, `projen ${prepare.name}`);
  project.preCompileTask.exec('tsx build-tools/bundle.ts');

  const example = project.addTask('example', { description: 'Synthesise examples/quickstart into its dist/' });
  example.spawn(prepare);
  example.exec('cdk8s synth --no-check-upgrade', { cwd: 'examples/quickstart' });

  project.testTask.reset();
  project.testTask.spawn(prepare);
  project.testTask.exec('jest --ci', { receiveArgs: true });

  project.addTask('test:unit', {
    description: 'Run the quick tests, which need no cluster and no ../shared',
    steps: [{ spawn: prepare.name }, { exec: 'jest --ci --config test/unit.config.js', receiveArgs: true }],
  });

  const bench = project.addTask('bench', { description: 'Time synthesis against bare cdk8s and Helm' });
  bench.spawn(prepare);
  bench.exec('tsx bench/synthesis.ts', { receiveArgs: true });
  project.addTask('bench:change', {
    description: 'Time each command that needs a cluster',
    steps: [{ spawn: prepare.name }, { exec: 'tsx bench/change.ts', receiveArgs: true }],
  });

  project.addTask('test:package', {
    description: 'Install the npm, Python and Go packages outside the checkout, and run the examples on them',
    steps: [{ spawn: prepare.name }, { exec: "jest --ci --testMatch '**/*.slow.ts'", receiveArgs: true }],
  });
  const python = project.tasks.tryFind('package:python')!;
  python.reset('jsii-pacmak --code-only --target python');
  python.exec('python3 python/amend.py dist/python');
  python.exec('python3 -m pip wheel --no-deps --wheel-dir dist/python ./dist/python');
  // projen's own task would look for the last release on the registry.
  project.removeTask('compat');
  project.addTask('compat', {
    description: 'Compare the API, commands, object names and URNs with those of the last release',
    steps: [{ spawn: prepare.name }, { exec: "jest --ci --testMatch '**/*.compat.ts'", receiveArgs: true }],
  });
  const e2e = project.addTask('test:e2e', { description: 'Run the real controllers, with only a loopback network' });
  e2e.spawn(prepare);
  e2e.exec("unshare --map-root-user --net sh -c 'ip link set lo up && jest --ci --runInBand test/e2e'");

  project.jest?.addIgnorePattern('<rootDir>/test/node/');
  const onNode = 'node --import tsx test/node/on-node.ts';
  const nodeTests =
    'jest --testPathIgnorePatterns /node_modules/ --roots test/node --testTimeout 600000 --ci --maxWorkers 3';
  project.addTask('test:node', {
    description: 'Run real jobs in real pods, on a node inside new namespaces',
    steps: [{ spawn: prepare.name }, { exec: `${onNode} ${nodeTests}`, receiveArgs: true }],
  });
  project.addTask('node', {
    description: "Keep a real node up, or run a command in a node's network",
    steps: [{ exec: onNode, receiveArgs: true }],
  });
  project.addTask('bench:start-up', {
    description: "Time the start of our Docker runner and the Helm chart's, on a real node",
    steps: [{ exec: `${onNode} node --import tsx bench/start-up.ts`, receiveArgs: true }],
  });
  project.addTask('bench:spare-capacity', {
    description: "Time a runner's start on an empty node, and on one that a placeholder fills",
    steps: [{ exec: `${onNode} node --import tsx bench/spare-capacity.ts`, receiveArgs: true }],
  });
  project.addTask('bench:jobs', {
    description: "Time jobs that build and pull images, with our caches and on the Helm chart's pod, on a real node",
    steps: [{ exec: `${onNode} node --import tsx bench/jobs.ts`, receiveArgs: true }],
  });

  project.addTask('typecheck', { description: 'Type-check the source', exec: 'tsc --noEmit' });
  project.addTask('generate', {
    description: 'Rebuild the generated schemas and reference pages from the TypeScript declarations',
    steps: [
      { exec: 'tsx build-tools/generate.ts' },
      { exec: 'tsx build-tools/crd-reference.ts' },
      { exec: 'tsx build-tools/chart-schemas.ts' },
      { exec: 'tsx build-tools/manual-reference.ts' },
    ],
  });
  project.addTask('generate:k8s', {
    description: "Rebuild src/k8s from a real API server's OpenAPI document",
    exec: 'tsx build-tools/generate-k8s.ts',
  });

  // The core Kubernetes types would swamp the reference.
  project.tasks.tryFind('docgen')?.reset('jsii-docgen --submodule root -o API.md');
}
