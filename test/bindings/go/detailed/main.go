package main

import (
	"os"

	"github.com/aws/jsii-runtime-go"
	runners "github.com/cdk8s-actions-runners/cdk8s-actions-runners-go/cdk8sactionsrunners"
	"github.com/cdk8s-actions-runners/cdk8s-actions-runners-go/cdk8sactionsrunners/k8s"
	"github.com/cdk8s-team/cdk8s-core-go/cdk8s/v2"
)

func main() {
	defer jsii.Close()
	app := cdk8s.NewApp(nil)
	chart := cdk8s.NewChart(app, jsii.String("ci"), nil)
	props := &runners.RunnerScaleSetProps{
		Controller: runners.ScaleSetController_FromAttributes(chart, jsii.String("Arc"), &runners.ScaleSetControllerAttributes{
			Version:            jsii.String("0.14.2"),
			Namespace:          jsii.String("arc-systems"),
			ServiceAccountName: jsii.String("arc"),
		}),
		Github:        runners.GitHubScope_Repository(jsii.String("acme"), jsii.String("shop"), nil),
		Auth:          runners.GitHubAuth_App(&runners.GitHubAppOptions{AppId: 12, InstallationId: "34", PrivateKey: jsii.String("key-of-the-app")}),
		MaxRunners:    jsii.Number(3),
		ContainerMode: runners.ContainerMode_Dind(&runners.DindOptions{Mtu: jsii.Number(1400)}),
		Env:           &map[string]interface{}{"B": "ü", "A": "1"},
		Resources:     &k8s.ResourceRequirements{Limits: &map[string]interface{}{"cpu": 2, "memory": "4Gi"}},
		Arch:          runners.Architecture_ARM64(),
		NetworkIsolation: &runners.NetworkIsolation{
			ApiServer: &[]*runners.NetworkDestination{},
			Allow:     &[]*runners.NetworkDestination{{Cidr: jsii.String("10.0.0.5"), Ports: jsii.Numbers(443)}},
		},
		Template: &runners.PodTemplate{Spec: &runners.PartialPodSpec{
			HostIPC:     jsii.Bool(true),
			Tolerations: &[]*k8s.Toleration{{Key: jsii.String("ci"), Operator: jsii.String("Exists")}},
		}},
	}
	props.BuildCache = runners.NewBuildCache(chart, jsii.String("Builds"), &runners.BuildCacheProps{
		Namespace:    jsii.String("arc-systems"),
		Certificates: runners.BuildCacheCertificates_FromIssuer(&runners.CertificateIssuerOptions{Name: jsii.String("ours")}),
		RegistryCache: runners.RegistryCache_FromAttributes(chart, jsii.String("Hub"), &runners.RegistryCacheAttributes{
			Name:      jsii.String("hub"),
			Namespace: jsii.String("caches"),
		}),
	})
	props.RegistryCache = runners.RegistryCache_None()
	props.SpareCapacity = jsii.Number(1)
	if os.Getenv("TOO_MANY") != "" {
		props.MinRunners = jsii.Number(5)
	}
	var pool runners.IRunnerPool = runners.NewRunnerScaleSet(chart, jsii.String("Linux"), props)
	rule := &k8s.PolicyRule{ApiGroups: jsii.Strings(""), Resources: jsii.Strings("pods"), Verbs: jsii.Strings("get")}
	pool.GrantJobs(rule, &runners.GrantOptions{Namespace: jsii.String("shop")})
	app.Synth()
}
