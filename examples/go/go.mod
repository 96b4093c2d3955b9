module example.com/runners

go 1.26

require github.com/cdk8s-actions-runners/cdk8s-actions-runners-go/cdk8sactionsrunners v1.0.0

// Written by `npm run package:go`.
replace github.com/cdk8s-actions-runners/cdk8s-actions-runners-go/cdk8sactionsrunners => ../../dist/go/cdk8sactionsrunners
