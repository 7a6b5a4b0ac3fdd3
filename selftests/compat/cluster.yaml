version: 1
rate: 10G
payload: 4096
ber: 1e-9
fec: strong
retry: on
write-only: on
health: off
health-interval: 20us
addresses: 198.18.8.0
topology: {kind: rail, servers: 2, gpus: 2, domain-rate: off}
hosts: [far]
switches: [edge]
machines:
  here: {nodes: ["s?g?", leaf*, spine*], address: 192.0.2.1}
  there: {nodes: [far, edge], address: 192.0.2.2}
links:
  - {between: [far, edge], ber: 1e-8, fec: light, retry: off}
  - {between: [edge, spine0], vxlan: 7}
  - {between: [edge, spine1], devices: [eth1, eth2]}
options: {balance: spray, sfc: on}
traffic:
  - {from: s0g0, to: s1g1, size: 16kb, burst: 8kb, gap: 1us}
  - {pattern: all-reduce, hosts: "s?g?", size: [1kb], algorithm: [ring, tree], protocol: LL128,
     count: 2, gap: 1us, step-delay: 100ns}
