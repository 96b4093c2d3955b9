"""The app of fleet.ts: `fleet.py OUTDIR POOLS`."""

import sys

from cdk8s import App, Chart
from cdk8s_actions_runners import ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController

outdir, pools = sys.argv[1:3]
app = App(outdir=outdir)
main = Chart(app, "main")
controller = ScaleSetController(main, "Arc")

for index in range(int(pools)):
    RunnerScaleSet(
        main,
        f"pool-{index}",
        controller=controller,
        namespace="ci",
        github=GitHubScope.organization("acme"),
        auth=GitHubAuth.from_secret_name("github-app"),
        max_runners=10,
        container_mode=ContainerMode.dind(),
    )
app.synth()
