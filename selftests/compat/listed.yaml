# A lab file of version 1. Later releases must read it as it stands.
version: 1
description: A listed fabric, with each kind of traffic and of fault.
parameters: {last: 2, size: 20kb}

engine: packet
seed: 7
dilation: 2000
rate: 25G
delay: 2us
loss: 0%
payload: 2048
ack-every: 2
ack-dscp: 48
window: 64kb
timeout: 10ms
reroute: 5us
stop: 100ms

hosts: [h0..h$(last + 1)]
switches: [s0..2]
links:
  - [h0..h1, s0]
  - ["h2,h3", s1]
  - {between: [s0, s1], rate: 50G, delay: 3us, loss: 0%, count: 2}
  - [s0..s1, s2]
routes:
  - {at: s0, to: h3, via: s2}
options:
  queue.3.wred-min: 40kb
  buffer: 8mb
ports:
  - of: s1
    to: h2
    options: {queue.3.wred-prob: 20%, watchdog: alert}
traffic:
  - {from: h0, to: h3, size: $size, count: 2, every: 10us, dscp: 24}
  - {pattern: incast, from: h0..1, to: h2, size: 8kb, start: 5us}
  - {pattern: permutation, hosts: all, size: 4kb}
  - {pattern: poisson, load: 5%, for: 20us, sizes: {1kb: 0%, 4kb: 100%}}
faults:
  - {link-down: [s0, s1], at: 1ms, for: 10us}
  - {pause-storm: h2, for: 20us}
  - {slow-receiver: h3, rate: 10G}
  - {lost-cnps: h1, share: 50%, at: 1ms}
