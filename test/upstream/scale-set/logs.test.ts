import { runnerEndsIn, startedJobsIn } from '../../../src/upstream/scale-set';

const TIME = '2027-01-02T10:00:00Z';
const FORMATS = {
  text: (message: string, fields: object) => `${TIME}\tINFO\tEphemeralRunner\t${message}\t${JSON.stringify(fields)}`,
  json: (message: string, fields: object) => JSON.stringify({ ts: TIME, message, ...fields }),
};

test.each(Object.entries(FORMATS))("the ends of runners are read from a controller's %s log", (_, format) => {
  const line = (name: string, message: string, fields = {}) =>
    format(message, { ephemeralrunner: { name, namespace: 'ci' }, ...fields });
  const log = [
    line('a', 'Creating new ephemeral runner secret for jitconfig.'),
    line('a', 'Ephemeral runner has finished successfully, deleting ephemeral runner', { exitCode: 0 }),
    line('b', 'Pod is in failed phase', { podReason: 'Evicted', podMessage: 'low on memory' }),
    line('b', 'failed', {
      containerTerminatedState: '&ContainerStateTerminated{ExitCode:137,Signal:0,Reason:Error,Message:,}',
    }),
    line('b', 'killed', { error: 'ephemeral runner has a job assigned, but the pod has failed' }),
    line('c', 'Creating new ephemeral runner secret for jitconfig.'),
    '\t/src/"ephemeralrunner".go:1',
  ];
  expect(runnerEndsIn(log.join('\n'))).toMatchObject([
    { name: 'a', began: Date.parse(TIME), outcome: 'succeeded' },
    { name: 'b', outcome: 'lost-job', reason: 'Evicted', detail: 'low on memory', exitCode: 137 },
  ]);
});

test.each([
  'time=1 msg="Updating job info for the runner" runnerName=r ownerName=acme repoName=shop jobDisplayName="Unit tests"',
  JSON.stringify({ runnerName: 'r', ownerName: 'acme', repoName: 'shop', jobDisplayName: 'Unit tests' }),
])("jobs are read from a listener's log (%#)", (line) => {
  expect([...startedJobsIn(line)]).toEqual([['r', { repository: 'acme/shop', job: 'Unit tests' }]]);
});
