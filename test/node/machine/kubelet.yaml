apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDomain: cluster.local
# Only the node's own network reaches the kubelet.
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
registryPullQPS: 0

# The node may change no cgroup, and shares the machine's disk and memory.
# The code that resizes pods reads their cgroups, and has crashed this kubelet when a pod was displaced.
featureGates: { KubeletInUserNamespace: true, InPlacePodVerticalScaling: false }
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard: { memory.available: 1Mi }
