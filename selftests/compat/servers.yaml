# A lab file of version 1. Later releases must read it as it stands.
version: 1
payload: 4096
topology:
  kind: rail
  servers: 4
  spines: 1
  server: hgx-h100
  gpus: 4
  gpu-model: h200
  acs: [GPU0, NIC0]
  pxn: on
  p2p-level: PXB
  gdr-level: PIX
aggregation: {slots: 64, segment: 8kb}
partitions: {train: "s?g[01]", test: "s?g[23]"}
traffic:
  - {pattern: all-reduce, hosts: "s[01]g[23]", size: 16kb, count: 1,
     algorithm: [nvls, nvls-tree, collnet-chain, collnet-direct]}
  - {pattern: all-gather, hosts: "s?g2", size: 16kb, count: 1, algorithm: pat}
jobs:
  - name: moe
    partition: train
    tensor-parallel: 2
    data-parallel: 2
    expert-parallel: 2
    pipeline-parallel: 2
    micro-batches: 2
    layers:
      - {count: 2, forward: 20us, backward: 40us, activations: 16kb, gradients: 16kb}
      - {count: 2, forward: 20us, activations: 16kb, tokens: 16kb}
    optimizer: 10us
    overlap: on
    stragglers: {s1g1: 2}
    jitter: 1%
    steps: 2
    start: 1us
    scale-down: 2
    algorithm: ring
    protocol: Simple
    step-delay: 1us
    dscp: 24
