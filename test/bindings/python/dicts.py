import json
import os

from cdk8s import App, Chart
from cdk8s_actions_runners import GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController, k8s

volume = json.loads(os.environ.get("VOLUME", '{"name": "cache", "empty_dir": {}}'))
histogram = json.loads(os.environ.get("HISTOGRAM", '{"labels": ["repository"], "buckets": [1, 2]}'))

app = App()
chart = Chart(app, "ci")
controller = ScaleSetController.from_attributes(
    chart, "Arc", version="0.14.2", namespace="arc-systems", service_account_name="arc"
)
pool = RunnerScaleSet(
    chart,
    "Linux",
    controller=controller,
    github=GitHubScope.repository("acme", "shop"),
    auth=GitHubAuth.token("ghp_inline"),
    env={"snake_case": "stays"},
    tolerations=[{"key": "ci", "operator": "Exists", "effect": "NoExecute", "toleration_seconds": 5}],
    listener_metrics={"histograms": {"gha_job_startup_duration_seconds": histogram}},
    template={
        "spec": {
            "volumes": [
                volume,
                {"name": "tools", "persistentVolumeClaim": {"claimName": "tools", "read_only": True}},
                k8s.Volume(name="keys", projected={"sources": [{"config_map": {"name": "keys"}}]}),
            ],
            "containers": [{"name": "runner", "volume_mounts": [{"name": "cache", "mount_path": "/cache"}]}],
        }
    },
)
pool.grant_jobs({"api_groups": [""], "resources": ["pods"], "resource_names": ["shop"], "verbs": ["get"]})
app.synth()
