# A lab file of version 1. Later releases must read it as it stands.
version: 1
dilation: 2000
topology:
  kind: rail
  servers: 2
  gpus: 2
  gpus-per-nic: 2
  rails-per-nic: 2
  stripes: 1
  spines: 1
  domain-rate: 400G
  domain-delay: 100ns
traffic: {from: s0g0, to: s1g1, size: 4kb}
