# SPDX-License-Identifier: GPL-2.0
version: 1
parameters: {size: 1mb}

rate: 40G
delay: 1us
payload: 1024
ack-every: 1
topology: {kind: clos, leaves: 2, hosts-per-leaf: 4, spines: 1, uplink-rate: 160G}
traffic:
  - {from: h0, to: h4, size: $size}
  - {from: h1, to: h5, size: $size}
  - {from: h6, to: h2, size: $size}
  - {from: h7, to: h3, size: $size}
