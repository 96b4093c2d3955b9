#!/usr/bin/env bash
# With no kube-proxy, each Service's name leads straight to its ready pods. dnsmasq rereads the file when it changes.
hosts='.items[] | .metadata as $slice | .endpoints[]? | select(.conditions.ready)
  | "\(.addresses[0]) \($slice.labels["kubernetes.io/service-name"]).\($slice.namespace).svc.cluster.local"'
while true; do
  kubectl get endpointslices --all-namespaces --watch --output=name | while read -r _; do
    kubectl get endpointslices --all-namespaces --output=json | jq --raw-output "$hosts" >services.new
    mv services.new services/hosts
  done
  sleep 1
done
