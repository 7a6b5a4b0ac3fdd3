version: 1
description: >
  What a GPU's place in its server costs. Five pairs of flows leave a lopsided server, one
  pair after the other: from GPUs with NICs of their own; through a switch whose ACS sends
  them up to the root complex; through a shared NIC; from a GPU and the neighbour that it
  forwards for (PXN); and from a well placed GPU and one on the wrong socket. Compare the
  flows' times, and try acs=off or pxn=off.
parameters: {size: 8mb, acs: "GPU1,GPU2", pxn: on}

rate: 200G
payload: 4096
topology: {kind: rail, servers: 2, server: affinity.xml, spines: 1, acs: $acs, pxn: $pxn}
traffic:
  - {from: s0g0, to: s1g0, size: $size}
  - {from: s0g5, to: s1g5, size: $size}

  - {from: s0g1, to: s1g0, size: $size, start: 2ms}
  - {from: s0g2, to: s1g5, size: $size, start: 2ms}

  - {from: s0g3, to: s1g0, size: $size, start: 4ms}
  - {from: s0g4, to: s1g5, size: $size, start: 4ms}

  - {from: s0g0, to: s1g0, size: $size, start: 6ms}
  - {from: s0g6, to: s1g5, size: $size, start: 6ms}

  - {from: s0g0, to: s1g0, size: $size, start: 8ms}
  - {from: s0g7, to: s1g5, size: $size, start: 8ms}
