#!/usr/bin/env bash
# Starts the node's programs, each with a log of its own in /node.
set -euo pipefail
. addresses.env

start() { "$@" >"$1.log" 2>&1 & }

tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
echo "nameserver $NODE_ADDRESS" >/etc/resolv.conf
mkdir services
start dnsmasq --no-daemon --no-resolv --no-hosts --bind-interfaces --listen-address="$NODE_ADDRESS" \
  --hostsdir=/node/services --address="/$DOCKER_HUB/$DOCKER_HUB_ADDRESS" --local=/docker.io/ \
  --local=/test/local/svc/ --address="/test/cache.svc.cluster.local/$NODE_ADDRESS" \
  --address="/kubernetes.default.svc.cluster.local/$API_SERVER_ADDRESS"

start node serve-images.js
for host in docker.io ghcr.io quay.io registry.k8s.io registry.test; do
  mkdir -p hosts/$host
  printf 'server = "%s"\n[host."%s"]\n' http://127.0.0.1:5000{,} >hosts/$host/hosts.toml
done
install -D -t /etc/cni/net.d pods.conflist
start containerd --config containerd.toml

# Unpacking the large layers is slow, and belongs to no one test.
(
  until [ -e images/manifests.json ]; do sleep 0.5; done
  for image in ghcr.io/actions/actions-runner:latest docker.io/library/docker:dind; do
    until ctr --namespace=k8s.io images pull --hosts-dir=hosts $image >/dev/null; do sleep 0.5; done
  done
) &
pulling=$!

start etcd --data-dir=/run/etcd --unsafe-no-fsync
openssl ecparam -genkey -name prime256v1 -noout -out accounts.key
# With no kube-proxy, the API server listens on its Service's address, and calls webhooks at their pods.
start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir=. --secure-port=443 \
  --bind-address="$API_SERVER_ADDRESS" --advertise-address="$API_SERVER_ADDRESS" \
  --service-cluster-ip-range="$API_SERVER_ADDRESS/16" --enable-aggregator-routing \
  --token-auth-file=tokens.csv --authorization-mode=RBAC --allow-privileged \
  --service-account-issuer=https://kubernetes.default.svc \
  --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
  --kubelet-preferred-address-types=InternalIP --disable-admission-plugins=TaintNodesByCondition
until curl --silent --fail --cacert apiserver.crt "https://$API_SERVER_ADDRESS/readyz"; do sleep 0.5; done

client=(--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false)
# A busy machine must not be taken for a lost node.
start kube-controller-manager "${client[@]}" --controllers='*,-node-lifecycle-controller' \
  --root-ca-file=apiserver.crt --service-account-private-key-file=accounts.key
start kube-scheduler "${client[@]}"
start kubelet --kubeconfig=kubeconfig --config=kubelet.yaml --node-ip="$NODE_ADDRESS" --cluster-dns="$NODE_ADDRESS"

export KUBECONFIG=kubeconfig
start bash name-services.sh
until kubectl wait --for=condition=Ready node/node && kubectl get configmap kube-root-ca.crt; do sleep 0.5; done
wait $pulling
touch ready
