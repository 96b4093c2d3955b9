// The tests of `npm run test:unit`: those that start no server and few processes.
const { jest } = require('../package.json');

const FOLDERS = ['check', 'constructs', 'crd-gen', 'fleet', 'import', 'manifests', 'rules', 'sources', 'upstream'];

process.env.ONLY_UNIT_TESTS = '1';
module.exports = {
  ...jest,
  rootDir: '..',
  roots: [...FOLDERS, 'cluster/plan'].map((folder) => `<rootDir>/test/${folder}`),
  globalSetup: undefined,
  reporters: ['default'],
};
