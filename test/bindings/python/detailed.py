import os

from cdk8s import App, Chart
from cdk8s_actions_runners import ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController, k8s
from cdk8s_actions_runners import Architecture, NetworkDestination, NetworkIsolation, PartialPodSpec, PodTemplate
from cdk8s_actions_runners import BuildCache, BuildCacheCertificates, RegistryCache

app = App()
chart = Chart(app, "ci")
auth = GitHubAuth.app(app_id=12, installation_id="34", private_key="key-of-the-app")
controller = ScaleSetController.from_attributes(
    chart, "Arc", version="0.14.2", namespace="arc-systems", service_account_name="arc"
)
hub = RegistryCache.from_attributes(chart, "Hub", name="hub", namespace="caches")
certificates = BuildCacheCertificates.from_issuer(name="ours")
pool = RunnerScaleSet(
    chart,
    "Linux",
    controller=controller,
    build_cache=BuildCache(chart, "Builds", namespace="arc-systems", certificates=certificates, registry_cache=hub),
    registry_cache=RegistryCache.none(),
    spare_capacity=1,
    github=GitHubScope.repository("acme", "shop"),
    auth=auth,
    min_runners=5 if "TOO_MANY" in os.environ else None,
    max_runners=3,
    arch=Architecture.ARM64,
    network_isolation=NetworkIsolation(api_server=[], allow=[NetworkDestination(cidr="10.0.0.5", ports=[443])]),
    container_mode=ContainerMode.dind(mtu=1400),
    env={"B": "ü", "A": "1"},
    resources=k8s.ResourceRequirements(limits={"cpu": 2, "memory": "4Gi"}),
    template=PodTemplate(spec=PartialPodSpec(host_ipc=True, tolerations=[k8s.Toleration(key="ci", operator="Exists")])),
)
pool.grant_jobs(k8s.PolicyRule(api_groups=[""], resources=["pods"], verbs=["get"]), namespace="shop")
assert pool.subject.to_subject_configuration().name == "linux-runner"
app.synth()
