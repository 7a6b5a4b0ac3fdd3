# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note

name: roce
# Only this schema knows uns-admin-perm.
protocol: genetlink-legacy
uapi-header: linux/sch_roce.h
c-family-name: roce-genl-name
c-version-name: roce-genl-version
max-by-define: true

doc: |
  What is not one roce qdisc's, or is too large for its message: the switch of a network
  namespace, flows, the occupancy of a queue, validation of a port's settings, and events.
  Sizes are bytes, rates bit/s, times ns, and shares parts of 1,000,000,000.

definitions:
  -
    type: enum
    name: service
    entries: [rc, uc, ud]
  -
    type: enum
    name: event-type
    entries: [lost, xoff-sent, xon-sent, xoff-received, xon-received, storm, restore, drop]
# BEGIN GENERATED from uapi/attributes.yaml by "make regen"
  -
    type: enum
    name: role
    entries: ["switch", "host"]
  -
    type: enum
    name: profile
    entries: ["lab", "cisco", "nvidia", "sonic"]
  -
    type: enum
    name: trust
    entries: ["dscp", "pcp"]
  -
    type: enum
    name: match
    entries: ["roce", "all"]
  -
    type: enum
    name: order
    entries: ["strict", "any"]
  -
    type: enum
    name: watchdog
    entries: ["off", "drop", "forward", "alert"]
  -
    type: flags
    name: accept
    entries: ["queue-0", "queue-1", "queue-2", "queue-3", "queue-4", "queue-5", "queue-6",
              "queue-7", "no-pfc", "unmapped", "roce-lossy", "no-ecn", "no-cc", "no-ect",
              "cnp-priority", "order", "headroom", "not-obeyed", "lossless-drops", "flow-limit",
              "no-watchdog", "watchdog-time", "storm", "pfc-mismatch", "map-mismatch",
              "trust-mismatch", "rate-mismatch", "credit-mismatch", "credit-silent", "credit-size",
              "hash-policy", "mtu", "port-on-bridge", "bare-peer", "bridge-between", "bare-member",
              "veth-ring", "veth-rps", "backlog", "device-drops", "link-down", "memory-pressure",
              "rate-not-reached", "other-rdma", "rxe-netns", "mirred", "driver-dcb",
              "control-queue", "global-pause", "dcbx-agent", "port-replaced", "port-on-port",
              "port-on-tunnel", "tunnel-dscp", "tunnel-match", "tunnel-opaque", "tunnel-mtu",
              "no-telemetry", "no-feedback"]
  -
    type: enum
    name: cc
    entries: ["none", "dcqcn", "dctcp", "timely", "hpcc", "nscc", "swift"]
  -
    type: enum
    name: dcqcn-preset
    entries: ["lab", "paper", "connectx"]
  -
    type: enum
    name: wred
    entries: ["off", "ecn", "drop"]
  -
    type: enum
    name: pfc-watchdog
    entries: ["off", "drop", "forward", "alert"]
  -
    type: enum
    name: balance
    entries: ["off", "ecmp", "flowlet", "spray"]
  -
    type: enum
    name: spray
    entries: ["write-only", "all"]

attribute-sets:
  -
    name: port
    name-prefix: roce-a-port-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "request: bit N resets attribute N"
      -
        name: explicit
        type: u64
        doc: "dump: bit N says that the user set N"
      -
        name: replace
        type: flag
        doc: "request: reset every setting"
      -
        name: handle
        type: u32
        doc: "request: give the qdisc this handle"
      -
        name: clear-stats
        type: binary
        doc: "request: any payload is a note to keep"
      -
        name: queue
        type: nest
        nested-attributes: queue
        multi-attr: true
        doc: "once for each queue"
      -
        name: dscp-map
        type: binary
        doc: "such as 26:3, 24-31:3 or all:0"
      -
        name: pcp-map
        type: binary
        doc: "the same for VLAN priorities"
      -
        name: role
        type: u32
        enum: role
        doc: "a switch's port, or an RDMA NIC"
      -
        name: rate
        type: u64
        doc: "line rate; by default the link's speed"
      -
        name: trust
        type: u32
        enum: trust
        doc: "the field that chooses the queue"
      -
        name: match
        type: u32
        enum: match
        doc: "what is mapped; the rest is queue 0"
      -
        name: order
        type: u32
        enum: order
        doc: "insist that ECN acts before PFC"
      -
        name: stamp-dscp
        type: u32
        doc: "given to RoCE that has DSCP 0"
      -
        name: stamp-ect
        type: u32
        doc: "make RoCE ECN-capable"
      -
        name: cc
        type: u32
        enum: cc
        doc: "congestion control"
      -
        name: cnp-dscp
        type: u32
        doc: "of the CNPs that it sends"
      -
        name: cnp-interval
        type: u64
        doc: "least time between a flow's CNPs"
      -
        name: flow-limit
        type: u32
        doc: "flows in each direction"
      -
        name: flow-timeout
        type: u64
        doc: "when an idle flow is forgotten"
      -
        name: dcqcn-preset
        type: u32
        enum: dcqcn-preset
        doc: "defaults for the other dcqcn options"
      -
        name: dcqcn-g
        type: u32
        doc: "how fast alpha moves"
      -
        name: dcqcn-alpha-init
        type: u32
        doc: "alpha at the first CNP"
      -
        name: dcqcn-alpha-period
        type: u64
        doc: "quiet time that lowers alpha"
      -
        name: dcqcn-cut-interval
        type: u64
        doc: "least time between rate decreases"
      -
        name: dcqcn-clamp
        type: u32
        doc: "every decrease lowers the target too"
      -
        name: dcqcn-timer
        type: u64
        doc: "time for one increase stage"
      -
        name: dcqcn-bytes
        type: u32
        doc: "bytes for one increase stage"
      -
        name: dcqcn-steps
        type: u32
        doc: "stages of fast recovery"
      -
        name: dcqcn-ai
        type: u64
        doc: "additive increase"
      -
        name: dcqcn-hai
        type: u64
        doc: "hyper increase"
      -
        name: dcqcn-min-rate
        type: u64
        doc: "no decrease goes below this"
      -
        name: profile
        type: u32
        enum: profile
        doc: "defaults for the DSCP map and the queues"
      -
        name: pfc-asymmetric
        type: u32
        doc: "obey pauses on lossy queues too"
      -
        name: watchdog
        type: u32
        enum: watchdog
        doc: "what a pause storm causes"
      -
        name: watchdog-detect
        type: u64
        doc: "stuck time that makes a storm"
      -
        name: watchdog-restore
        type: u64
        doc: "quiet time that ends it"
      -
        name: driver-dcb
        type: flag
        doc: "dump: dcbnl goes to the driver, not to the port"
      -
        name: wred-seed
        type: u32
        doc: "makes marks repeatable"
      -
        name: dcqcn-sampled
        type: u32
        doc: "a CNP acts when a period ends"
      -
        name: sfc-interval
        type: u64
        doc: "least gap of a flow's SFC messages"
      -
        name: sfc-max-pause
        type: u64
        doc: "the most that one may ask for"
      -
        name: sfc-proxy
        type: u32
        doc: "turn SFC into PFC for the peer"
      -
        name: sfc-obey
        type: u32
        doc: "let source flow control pause a flow"
      -
        name: dcqcn-dilation
        type: u32
        doc: "stands for a link N times faster"
      -
        name: control-queue
        type: u32
        doc: "for LACP, LLDP, ARP, BGP and the like"
      -
        name: delay-histogram
        type: u32
        doc: "count each queue's packets by their delay"
      -
        name: accept
        type: u64
        enum: accept
        doc: "findings of check that are meant"
      -
        name: cc-params
        type: nest
        nested-attributes: cc
        doc: "of each algorithm"
      -
        name: base-rtt
        type: u64
        doc: "the longest idle round trip"
      -
        name: feedback-dscp
        type: u32
        doc: "of feedback; off is the data's own"
      -
        name: feedback-timeout
        type: u64
        doc: "when an unanswered packet is lost"
      -
        name: telemetry
        type: u32
        doc: "write HPCC's records at dequeue"
      -
        name: trim-nack
        type: u32
        doc: "turn a trimmed packet into a NAK"
      -
        name: entropy-bits
        type: u32
        doc: "low bits of a UDP port that vary"
  -
    name: queue
    name-prefix: roce-a-queue-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: index
        type: u32
        doc: "required"
      -
        name: group
        type: u32
        doc: "be scheduled with group G (0 to 7)"
      -
        name: strict
        type: u32
        doc: "the group goes before weighted ones"
      -
        name: weight
        type: u32
        doc: "the group's share (1 to 1000)"
      -
        name: limit
        type: u32
        doc: "depth for what PFC does not protect"
      -
        name: wred
        type: u32
        enum: wred
        doc: "what congestion does"
      -
        name: wred-min
        type: u32
        doc: "depth at which it begins"
      -
        name: wred-max
        type: u32
        doc: "depth at which it hits all"
      -
        name: wred-prob
        type: u32
        doc: "share hit just below wred-max"
      -
        name: pfc
        type: u32
        doc: "send and obey pause frames"
      -
        name: xon
        type: u32
        doc: "ingress backlog that resumes"
      -
        name: xoff
        type: u32
        doc: "ingress backlog that pauses"
      -
        name: headroom
        type: u32
        doc: "room above xoff or credit"
      -
        name: reserved
        type: u32
        doc: "its own part of the shared buffer"
      -
        name: alpha
        type: u64
        doc: "threshold, times the free buffer"
      -
        name: xon-offset
        type: u32
        doc: "resume this far below that"
      -
        name: sfc-threshold
        type: u32
        doc: "depth at which SFC pauses sources"
      -
        name: sfc-target
        type: u32
        doc: "depth to which they let it drain"
      -
        name: credit
        type: u32
        doc: "credits for this buffer, in place of PFC"
      -
        name: min-rate
        type: u64
        doc: "it gets this, ahead of strict queues too"
      -
        name: max-rate
        type: u64
        doc: "it sends no faster"
      -
        name: pfc-watchdog
        type: u32
        enum: pfc-watchdog
        doc: "by default the port's watchdog"
      -
        name: trim
        type: u32
        doc: "cut what does not fit to this"
      -
        name: trim-dscp
        type: u32
        doc: "of what was trimmed"
      -
        name: trim-queue
        type: u32
        doc: "for it; by default its DSCP's"
  -
    name: cc
    name-prefix: roce-a-cc-
    attributes:
      -
        name: dcqcn
        type: nest
        nested-attributes: dcqcn
        doc: "of dcqcn"
      -
        name: dctcp
        type: nest
        nested-attributes: dctcp
        doc: "of dctcp"
      -
        name: timely
        type: nest
        nested-attributes: timely
        doc: "of timely"
      -
        name: hpcc
        type: nest
        nested-attributes: hpcc
        doc: "of hpcc"
      -
        name: nscc
        type: nest
        nested-attributes: nscc
        doc: "of nscc"
      -
        name: swift
        type: nest
        nested-attributes: swift
        doc: "of swift"
  -
    name: cc-flow
    name-prefix: roce-a-cc-flow-
    attributes:
      -
        name: dcqcn
        type: nest
        nested-attributes: dcqcn-flow
        doc: "of dcqcn"
      -
        name: dctcp
        type: nest
        nested-attributes: dctcp-flow
        doc: "of dctcp"
      -
        name: timely
        type: nest
        nested-attributes: timely-flow
        doc: "of timely"
      -
        name: hpcc
        type: nest
        nested-attributes: hpcc-flow
        doc: "of hpcc"
      -
        name: nscc
        type: nest
        nested-attributes: nscc-flow
        doc: "of nscc"
      -
        name: swift
        type: nest
        nested-attributes: swift-flow
        doc: "of swift"
  -
    name: switch
    name-prefix: roce-a-switch-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "request: as for a port"
      -
        name: explicit
        type: u64
        doc: "reply: as for a port"
      -
        name: replace
        type: flag
        doc: "request: as for a port"
      -
        name: check
        type: u64
        doc: "request: only check, with this size reserved"
      -
        name: clear-stats
        type: flag
        doc: "request"
      -
        name: stats
        type: nest
        nested-attributes: sstat
        doc: "reply: since the last clear"
      -
        name: stats-total
        type: nest
        nested-attributes: sstat
        doc: "reply: since the start"
      -
        name: event-seq
        type: u64
        doc: "reply: of the last event that was sent"
      -
        name: buffer
        type: u32
        doc: "the buffer that the ports share"
      -
        name: balance
        type: u32
        enum: balance
        doc: "how RoCE picks among equal routes"
      -
        name: balance-seed
        type: u32
        doc: "for the hash of a flow"
      -
        name: flowlet-gap
        type: u64
        doc: "idle time after which a flow may move"
      -
        name: spray
        type: u32
        enum: spray
        doc: "the packets that are sprayed"
      -
        name: sfc
        type: u32
        doc: "source flow control"
      -
        name: sfc-dscp
        type: u32
        doc: "of its messages"
      -
        name: accept
        type: u64
        enum: accept
        doc: "findings that are meant in this namespace"
  -
    name: pstat
    name-prefix: roce-a-pstat-
    attributes:
      -
        name: pad
        type: pad
      -
        name: pause-ignored
        type: u64
        doc: "MAC control frames that changed nothing"
      -
        name: ce-received
        type: u64
        doc: "RoCE packets that arrived marked"
      -
        name: ce-unpaired
        type: u64
        doc: "marks unanswered: sender's QP not known yet"
      -
        name: ce-ignored
        type: u64
        doc: "marks unanswered: no CNP could slow the sender"
      -
        name: cnp-sent
        type: u64
        doc: "CNPs sent"
      -
        name: cnp-received
        type: u64
        doc: "CNPs received"
      -
        name: cnp-ignored
        type: u64
        doc: "CNPs received for no known flow"
      -
        name: pair-collisions
        type: u64
        doc: "QPs paired by PSN, among several with one UDP port"
      -
        name: pair-ambiguous
        type: u64
        doc: "responses that fitted more than one QP"
      -
        name: flow-entries
        type: u64
        doc: "flows in the table now, in both directions"
      -
        name: flow-evictions
        type: u64
        doc: "flows that gave way to a new one"
      -
        name: flow-overflows
        type: u64
        doc: "packets whose flow found no room"
      -
        name: flowlets
        type: u64
        doc: "flowlets that were given this uplink"
      -
        name: flowlets-moved
        type: u64
        doc: "of those, the ones whose flow had another"
      -
        name: sprayed-packets
        type: u64
        doc: "came in here and got a path of their own"
      -
        name: sfc-sent
        type: u64
        doc: "SFC messages that this port's queues caused"
      -
        name: sfc-received
        type: u64
        doc: "SFC messages that this host received"
      -
        name: sfc-ignored
        type: u64
        doc: "of those, the ones for no known flow"
      -
        name: sfc-proxied
        type: u64
        doc: "SFC messages that were turned into PFC"
      -
        name: control-packets
        type: u64
        doc: "control frames that the control queue admitted"
      -
        name: global-pauses
        type: u64
        doc: "802.3x pause frames, which a port ignores"
      -
        name: feedback-sent
        type: u64
        doc: "feedback messages sent"
      -
        name: feedback-received
        type: u64
        doc: "feedback messages received"
      -
        name: feedback-ignored
        type: u64
        doc: "of those, the malformed and those for no known flow"
      -
        name: feedback-timeouts
        type: u64
        doc: "times that a flow gave packets up for lost"
      -
        name: feedback-silent
        type: u64
        doc: "times that a flow's peer was found not to answer"
      -
        name: feedback-unfit
        type: u64
        doc: "packets that could not be given a trailer"
      -
        name: telemetry-full
        type: u64
        doc: "packets that had no room for this port's record"
      -
        name: telemetry-missing
        type: u64
        doc: "feedback in which no switch had written a record"
      -
        name: trim-received
        type: u64
        doc: "packets that arrived trimmed"
      -
        name: trim-nacks
        type: u64
        doc: "NAKs that they made this host send"
  -
    name: qstat
    name-prefix: roce-a-qstat-
    attributes:
      -
        name: pad
        type: pad
      -
        name: tx-packets
        type: u64
        doc: "frames sent"
      -
        name: tx-bytes
        type: u64
        doc: "bytes sent, without the FCS"
      -
        name: roce-packets
        type: u64
        doc: "RoCE frames sent"
      -
        name: roce-bytes
        type: u64
        doc: "RoCE bytes sent"
      -
        name: other-packets
        type: u64
        doc: "other frames sent"
      -
        name: other-bytes
        type: u64
        doc: "other bytes sent"
      -
        name: backlog-packets
        type: u64
        doc: "frames waiting now"
      -
        name: backlog-bytes
        type: u64
        doc: "bytes waiting now"
      -
        name: peak-bytes
        type: u64
        doc: "the highest backlog"
      -
        name: ce-marked
        type: u64
        doc: "packets marked here"
      -
        name: roce-lossy-packets
        type: u64
        doc: "RoCE, other than CNPs, that came to a lossy queue"
      -
        name: unprotected-packets
        type: u64
        doc: "came to a lossless queue from where none can pause"
      -
        name: drops
        type: u64
        doc: "all drops"
      -
        name: drops-limit
        type: u64
        doc: "dropped by the queue's limit"
      -
        name: drops-wred
        type: u64
        doc: "dropped by WRED"
      -
        name: drops-headroom
        type: u64
        doc: "dropped because their ingress port had no headroom"
      -
        name: drops-memory
        type: u64
        doc: "dropped for their true size in memory"
      -
        name: drops-gso
        type: u64
        doc: "GSO packets that could not be segmented"
      -
        name: drops-flush
        type: u64
        doc: "dropped when the link went down"
      -
        name: ingress-backlog-bytes
        type: u64
        doc: "came in here and wait in any egress queue"
      -
        name: ingress-headroom-drops
        type: u64
        doc: "came in here and found no headroom"
      -
        name: headroom-peak-bytes
        type: u64
        doc: "the most headroom that was used"
      -
        name: xoff-events
        type: u64
        doc: "times that the ingress backlog reached xoff"
      -
        name: xoff-sent
        type: u64
        doc: "pause frames sent, refreshes included"
      -
        name: xon-sent
        type: u64
        doc: "resume frames sent"
      -
        name: xoff-received
        type: u64
        doc: "pause frames received"
      -
        name: xon-received
        type: u64
        doc: "resume frames received"
      -
        name: pause-sent-ns
        type: u64
        doc: "time for which the neighbour was paused"
      -
        name: pause-received-ns
        type: u64
        doc: "time for which this queue was paused"
      -
        name: watchdog-storms
        type: u64
        doc: "pause storms detected"
      -
        name: watchdog-restores
        type: u64
        doc: "pause storms that ended"
      -
        name: drops-watchdog
        type: u64
        doc: "dropped because of a pause storm"
      -
        name: drops-buffer
        type: u64
        doc: "dropped at their threshold in the shared buffer"
      -
        name: ingress-watchdog-drops
        type: u64
        doc: "came in here during a storm and were dropped"
      -
        name: ingress-peak-bytes
        type: u64
        doc: "the highest ingress backlog"
      -
        name: paused
        type: u64
        doc: "1 while this queue is paused"
      -
        name: pausing
        type: u64
        doc: "1 while the neighbour is paused"
      -
        name: storm
        type: u64
        doc: "1 during a pause storm"
      -
        name: credit-bytes
        type: u64
        doc: "what this queue may send now"
      -
        name: credit-peer-bytes
        type: u64
        doc: "the neighbour's buffer; 0 while it is silent"
      -
        name: credit-stalled
        type: u64
        doc: "1 while packets wait for credit"
      -
        name: credit-stalls
        type: u64
        doc: "times that they began to"
      -
        name: credit-stall-ns
        type: u64
        doc: "time for which they did"
      -
        name: credit-sent
        type: u64
        doc: "credit updates sent"
      -
        name: credit-received
        type: u64
        doc: "credit updates received"
      -
        name: peak-delay-ns
        type: u64
        doc: "the longest that a sent packet waited"
      -
        name: trim-packets
        type: u64
        doc: "drops whose headers were kept"
      -
        name: trim-sent
        type: u64
        doc: "of those, the ones that the trim queue took"
      -
        name: trim-drops
        type: u64
        doc: "of those, the ones that it had no room for"
  -
    name: sstat
    name-prefix: roce-a-sstat-
    attributes:
      -
        name: pad
        type: pad
      -
        name: ports
        type: u64
        doc: "ports with the role of a switch"
      -
        name: reserved-bytes
        type: u64
        doc: "the part of the buffer that queues have reserved"
      -
        name: shared-bytes
        type: u64
        doc: "the part of the buffer that queues share"
      -
        name: shared-used-bytes
        type: u64
        doc: "the shared bytes that are in use now"
      -
        name: shared-peak-bytes
        type: u64
        doc: "the most shared bytes that were in use"
      -
        name: path-changes
        type: u64
        doc: "flowlets that took another uplink than the last"
  -
    name: dcqcn
    name-prefix: roce-a-dcqcn-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: window
        type: u64
        doc: "at the line rate"
  -
    name: dcqcn-flow
    name-prefix: roce-a-dcqcn-flow-
    attributes:
      -
        name: pad
        type: pad
  -
    name: dctcp
    name-prefix: roce-a-dctcp-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: g
        type: u64
        doc: "how fast alpha moves"
      -
        name: ai
        type: u64
        doc: "increase in a round trip"
      -
        name: min-rate
        type: u64
        doc: "its lowest rate"
      -
        name: window
        type: u64
        doc: "at the line rate"
  -
    name: dctcp-flow
    name-prefix: roce-a-dctcp-flow-
    attributes:
      -
        name: pad
        type: pad
  -
    name: timely
    name-prefix: roce-a-timely-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: low
        type: u64
        doc: "a shorter round trip is good"
      -
        name: high
        type: u64
        doc: "a longer one is bad"
      -
        name: min-rtt
        type: u64
        doc: "what a gradient is a share of"
      -
        name: alpha
        type: u64
        doc: "weight of the newest change"
      -
        name: beta
        type: u64
        doc: "how hard it decreases"
      -
        name: ai
        type: u64
        doc: "additive increase"
      -
        name: hai
        type: u64
        doc: "hyper increase"
      -
        name: min-rate
        type: u64
        doc: "its lowest rate"
      -
        name: window
        type: u64
        doc: "at the line rate"
  -
    name: timely-flow
    name-prefix: roce-a-timely-flow-
    attributes:
      -
        name: pad
        type: pad
      -
        name: increases
        type: u64
        doc: "rounds in a row in which the rate rose"
  -
    name: hpcc
    name-prefix: roce-a-hpcc-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: target
        type: u64
        doc: "the load that it aims at"
      -
        name: ai
        type: u64
        doc: "additive increase"
      -
        name: stages
        type: u64
        doc: "rounds of only that"
      -
        name: fast-react
        type: u64
        doc: "act within a round too"
      -
        name: min-rate
        type: u64
        doc: "its lowest rate"
      -
        name: window
        type: u64
        doc: "at the line rate"
  -
    name: hpcc-flow
    name-prefix: roce-a-hpcc-flow-
    attributes:
      -
        name: pad
        type: pad
      -
        name: load
        type: u64
        doc: "of its busiest hop"
  -
    name: nscc
    name-prefix: roce-a-nscc-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: target
        type: u64
        doc: "queueing delay that it aims at"
      -
        name: max-window
        type: u64
        doc: "times its shortest round trip"
      -
        name: gamma
        type: u64
        doc: "how hard it decreases"
      -
        name: reference-rtt
        type: u64
        doc: "scales its increase"
      -
        name: idle-delay
        type: u64
        doc: "less than this is no queue"
      -
        name: quick-adapt
        type: u64
        doc: "fall at once to what gets through"
  -
    name: nscc-flow
    name-prefix: roce-a-nscc-flow-
    attributes:
      -
        name: pad
        type: pad
      -
        name: delay
        type: u64
        doc: "its average queueing delay"
      -
        name: base-rtt
        type: u64
        doc: "its shortest round trip"
  -
    name: swift
    name-prefix: roce-a-swift-
    attributes:
      -
        name: pad
        type: pad
      -
        name: default
        type: u64
        doc: "as for the port"
      -
        name: explicit
        type: u64
        doc: "as for the port"
      -
        name: target
        type: u64
        doc: "round trip that it aims at"
      -
        name: range
        type: u64
        doc: "the most that a small window adds"
      -
        name: ai
        type: u64
        doc: "packets more in a round trip"
      -
        name: beta
        type: u64
        doc: "how hard it decreases"
      -
        name: max-decrease
        type: u64
        doc: "the most that goes at once"
      -
        name: max-window
        type: u64
        doc: "also its first"
  -
    name: swift-flow
    name-prefix: roce-a-swift-flow-
    attributes:
      -
        name: pad
        type: pad
      -
        name: target-rtt
        type: u64
        doc: "the target for its window"
      -
        name: average-rtt
        type: u64
        doc: "its smoothed round trip"
# END GENERATED
  -
    name: check
    name-prefix: roce-a-check-
    attributes:
      -
        name: ifindex
        type: u32
        doc: Optional, and the device need not be a port yet.
      -
        name: options
        type: nest
        nested-attributes: port
  -
    name: held
    name-prefix: roce-a-held-
    attributes:
      -
        name: ifindex
        type: u32
        doc: In an entry, the ingress port, if there is one.
      -
        name: queue
        type: u32
      -
        name: entry
        type: nest
        nested-attributes: held-entry
        multi-attr: true
      -
        name: src
        type: binary
        doc: 4 or 16 bytes; only for RoCE, and only for the first flows.
      -
        name: dst
        type: binary
      -
        name: bytes
        type: u32
      -
        name: qpn
        type: u32
        doc: Only for the first flows. It is the destination's, or for UD the source's.
      -
        name: vni
        type: u32
        doc: With the addresses, if they are inside a tunnel.
  -
    name: held-entry
    subset-of: held
    attributes:
      -
        name: ifindex
      -
        name: src
      -
        name: dst
      -
        name: bytes
      -
        name: qpn
      -
        name: vni
  -
    name: event
    name-prefix: roce-a-event-
    attributes:
      -
        name: pad
        type: pad
      -
        name: type
        type: u32
        enum: event-type
      -
        name: seq
        type: u64
        doc: It counts the events that were lost too.
      -
        name: time
        type: u64
        doc: Since the epoch.
      -
        name: ifindex
        type: u32
      -
        name: ifname
        type: string
      -
        name: queue
        type: u32
      -
        name: action
        type: u32
        enum: watchdog
        doc: Of a storm.
      -
        name: reason
        type: u32
        doc: Of a drop; the number of its counter in qstat.
      -
        name: packets
        type: u32
        doc: Of a drop.
      -
        name: ingress
        type: u32
        doc: Of a drop; an ifindex, if a port was charged.
  -
    name: flow
    name-prefix: roce-a-flow-
    attributes:
      -
        name: pad
        type: pad
      -
        name: ifindex
        type: u32
      -
        name: src
        type: binary
        doc: 4 or 16 bytes.
      -
        name: dst
        type: binary
      -
        name: src-qpn
        type: u32
        doc: Absent until the flow is paired.
      -
        name: dst-qpn
        type: u32
        doc: Absent for UD.
      -
        name: service
        type: u32
        enum: service
      -
        name: queue
        type: u32
      -
        name: rate
        type: u64
      -
        name: target
        type: u64
      -
        name: alpha
        type: u32
      -
        name: tx-packets
        type: u64
      -
        name: tx-bytes
        type: u64
      -
        name: backlog-bytes
        type: u64
      -
        name: cnp-received
        type: u64
      -
        name: cnp-sent
        type: u64
      -
        name: window
        type: u64
        doc: 0 is none. This and the next two are there if the algorithm takes feedback.
      -
        name: in-flight
        type: u64
      -
        name: rtt
        type: u64
      -
        name: cc
        type: nest
        nested-attributes: cc-flow

operations:
  name-prefix: roce-cmd-
  list:
    -
      name: flow-get
      doc: The queue pairs that send through one host port.
      attribute-set: flow
      dump:
        request:
          attributes: [ifindex]
        reply:
          attributes: [ifindex, src, dst, src-qpn, dst-qpn, service, queue, rate, target, alpha,
                       tx-packets, tx-bytes, backlog-bytes, cnp-received, cnp-sent, window,
                       in-flight, rtt, cc]
    -
      name: switch-get
      doc: The settings and counters of this network namespace's switch.
      attribute-set: switch
      do:
        reply:
          # BEGIN GENERATED
          attributes: [explicit, stats, stats-total, event-seq, buffer, balance, balance-seed,
                       flowlet-gap, spray, sfc, sfc-dscp, accept]
          # END GENERATED
    -
      name: switch-set
      doc: Change the settings that the request names, all of them or none.
      attribute-set: switch
      flags: [uns-admin-perm]
      do:
        request:
          # BEGIN GENERATED
          attributes: [default, replace, check, clear-stats, buffer, balance, balance-seed,
                       flowlet-gap, spray, sfc, sfc-dscp, accept]
          # END GENERATED
    -
      name: port-check
      doc: Whether a port would accept these settings. It changes nothing.
      attribute-set: check
      do:
        request:
          attributes: [ifindex, options]
    -
      name: held-get
      doc: The occupancy of the front of a queue, by ingress port and flow.
      attribute-set: held
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [ifindex, queue]
        reply:
          attributes: [entry]
    -
      name: event
      doc: A pause, a resume, a storm or a drop.
      attribute-set: event
      mcgrp: events
      event:
        attributes: [type, seq, time, ifindex, ifname, queue, action, reason, packets, ingress]

mcast-groups:
  list:
    -
      name: events
