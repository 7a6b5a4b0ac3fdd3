version: 1
description: >
  A fat tree without PFC, after Ultra Ethernet's design. Each sender sprays its packets over
  all paths and sets its window by NSCC. A full queue trims a packet to its headers, and
  only that packet is sent again. Try entropy=oblivious, or entropy=flow for one path a flow.
  The thresholds are those of the consortium's simulator, and --matrix runs its traffic.
parameters: {hosts: 16, size: 2mb}

rate: 100G
payload: 4096
recovery: selective
entropy: reps
ack-every: 4
ack-dscp: 48
timeout: 100us
topology: {kind: fat-tree, hosts: $hosts}
options:
  cc: nscc
  # A queue holds one bandwidth-delay product, and marks from 0.2 to 0.8 of it.
  queue.3.pfc: off
  queue.3.trim: 64
  queue.3.limit: 178450
  queue.3.wred-min: 37350
  queue.3.wred-max: 145250
  queue.3.wred-prob: 100%
ports:
  - {of: all, options: {queue.3.limit: 256mb}}
traffic: {pattern: permutation, size: $size}
