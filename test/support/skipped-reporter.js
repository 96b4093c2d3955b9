/** Ends a run with what it skipped and why. A skipped test's title ends with the reason, in brackets. */
module.exports = class SkippedReporter {
  onRunComplete(_contexts, { testResults }) {
    const filesByReason = new Map();
    for (const { testFilePath, testResults: tests } of testResults) {
      for (const { status, title } of tests) {
        const [, reason] = (status === 'pending' && / \(skipped: (.*)\)$/s.exec(title)) || [];
        if (reason) filesByReason.set(reason, new Set(filesByReason.get(reason)).add(testFilePath.split('/test/').at(-1)));
      }
    }
    for (const [reason, files] of filesByReason) console.log(`Skipped in ${[...files].sort().join(', ')}: ${reason}`);
  }
};
