# A lab file of version 1. Later releases must read it as it stands.
version: 1
dilation: 2000
topology:
  kind: clos
  tiers: 3
  pods: 2
  leaves: 1
  spines: 1
  cores: 2
  hosts-per-leaf: 2
  oversubscription: "2:1"
  uplink-rate: 50G
traffic: {from: h0, to: h3, size: 4kb}
