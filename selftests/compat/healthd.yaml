# A roce-healthd file of version 1. Later releases must read it as it stands.
version: 1
runtime: run
interval: 500ms
expiry: 1h
hold: 0s
margin: 30%
routing: {table: 100, priority: 200, transit-table: 101, transit-priority: 199, protocol: 90}
etcd:
  endpoints: [http://127.0.0.1:2379]
agents:
  - {name: dom0, ports: [dom]}
gpus:
  - {name: s0g0, address: 198.19.0.0, rail: leaf0, domain: dom0, domain-address: 169.254.1.1}
  - {name: s0g1, address: 198.19.0.1, rail: leaf1, domain: dom0, domain-address: 169.254.1.2}
  - {name: s1g0, address: 198.19.1.0, rail: leaf0, domain: dom1, domain-address: 169.254.1.1}
  - {name: s1g1, address: 198.19.1.1, rail: leaf1, domain: dom1, domain-address: 169.254.1.2}
nodes:
  - {name: s0g0, rail-dev: rail, rail-gateway: 169.254.0.1, domain-dev: dom}
