version: 1
description: >
  Two training jobs, each with a GPU on both leaves. There is a spine for each, but ECMP
  hashes their gradients onto the same one, and both steps are slower for it. Cure that
  with balance=spray, or give each partition a spine: a=h0,h2,spine0 and b=h1,h3,spine1.
parameters: {a: "h0,h2", b: "h1,h3", gradients: 8mb}

seed: 2
payload: 4096
topology: {kind: clos, leaves: 2, hosts-per-leaf: 2, spines: 2}
partitions: {a: $a, b: $b}
jobs:
  - {name: a, partition: a, algorithm: ring, layers: {count: 2, forward: 100us, gradients: $gradients}}
  - {name: b, partition: b, algorithm: ring, layers: {count: 2, forward: 100us, gradients: $gradients}}
