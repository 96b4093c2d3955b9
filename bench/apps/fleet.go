// The app of fleet.ts: `fleet OUTDIR POOLS`.
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/aws/jsii-runtime-go"
	runners "github.com/cdk8s-actions-runners/cdk8s-actions-runners-go/cdk8sactionsrunners"
	"github.com/cdk8s-team/cdk8s-core-go/cdk8s/v2"
)

func main() {
	defer jsii.Close()
	pools, err := strconv.Atoi(os.Args[2])
	if err != nil {
		panic(err)
	}
	app := cdk8s.NewApp(&cdk8s.AppProps{Outdir: jsii.String(os.Args[1])})
	chart := cdk8s.NewChart(app, jsii.String("main"), nil)
	controller := runners.NewScaleSetController(chart, jsii.String("Arc"), nil)

	for index := range pools {
		runners.NewRunnerScaleSet(chart, jsii.String(fmt.Sprint("pool-", index)), &runners.RunnerScaleSetProps{
			Controller:    controller,
			Namespace:     jsii.String("ci"),
			Github:        runners.GitHubScope_Organization(jsii.String("acme"), nil),
			Auth:          runners.GitHubAuth_FromSecretName(jsii.String("github-app")),
			MaxRunners:    jsii.Number(10),
			ContainerMode: runners.ContainerMode_Dind(nil),
		})
	}
	app.Synth()
}
