# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
#
# Every setting and every counter is declared here, but for those of a congestion control, which
# are in its own file. "make regen" writes what follows from them:
# the enums in linux/*.h, the netlink policies, the kernel's ranges and defaults,
# the YNL spec's attributes, and the tables behind the tools' grammar, JSON, help and man pages.
#
# Rows are in the order in which the tools show them. Each has an id, which is its attribute's
# number and never changes, and a line of help. A new row takes the next id of its set.
# Its C constant is the set's prefix and its name, unless "constant" gives another ending.
#
# A setting:
#   type       number, size, rate, time, percent, fraction, factor, dscp, ber or boolean; flag,
#              which is a boolean that is written as its name alone; or queue, which is a queue's
#              number, or "off" for ROCE_NO_QUEUE
#   choices    in place of a type, words; they are numbered in the C enum that "enum" names, and
#              its constants start with that name or with "prefix". A new word goes last.
#   members    in place of a type, words of which it holds any number, as the bits of a u64; they
#              are numbered as choices are, and the module keeps the bits without reading them
#   map        it is an array of this many queue numbers
#   or         "off" may be written for 0, or "auto" for the default
#   role       only a switch port has it, or only a host port
#   min, max   by default, 0 and the type's own limit, such as 1gb; a wire checks its own ranges
#   default    0 unless it is given here; kmod/config/defaults.c may derive another
#   argument   its value's name in help, if the type's will not do
#   note       more for the header's comment
#
# A counter is a u64:
#   type       number (the default), size or time
#   kind       count (the default); level, which clearing leaves alone; or peak, which it restarts
#   show       always; otherwise text leaves it out while it is 0
#
# A file in kmod/cc/ has a comment that starts with DECLARATIONS, and then:
#   kind        its number in enum roce_cc_kind
#   parameters  settings that are one number each, with ids from 4. Their names get the file's in
#               front. So that a default suits any link, it may be a multiple of the port's "rate",
#               of its base "rtt" or of their product, "bdp"; or the time for so many "bytes".
#   fields      what "flow show" adds for it, each with a type, and with ids from 2
#
# Any other attribute has its YNL type, the set that it nests if any, and its netlink policy if a
# request may carry it.

port:
  doc: >-
    TCA_OPTIONS of the qdisc. A request changes only what it names: REPLACE applies first, then
    PROFILE, then DEFAULT, then the values. A dump has every setting of the port's role, as it
    takes effect.
  prefix: ROCE_A_PORT
  other:
    pad: {id: 1, type: pad}
    default: {id: 2, type: u64, policy: NLA_U64, help: "request: bit N resets attribute N"}
    explicit: {id: 3, type: u64, help: "dump: bit N says that the user set N"}
    replace: {id: 4, type: flag, policy: NLA_FLAG, help: "request: reset every setting"}
    handle: {id: 5, type: u32, policy: NLA_U32, help: "request: give the qdisc this handle"}
    clear-stats:
      {id: 6, type: binary, policy: "NLA_BINARY, .len = ROCE_NOTE_LEN",
       help: "request: any payload is a note to keep"}
    queue:
      {id: 7, type: nest, nests: queue, repeats: yes, policy: NLA_POLICY_NESTED(roce_queue_policy),
       help: once for each queue}
    driver-dcb: {id: 39, type: flag, help: "dump: dcbnl goes to the driver, not to the port"}
    cc-params:
      {id: 50, type: nest, nests: cc, policy: NLA_NESTED,
       help: of each algorithm}
  settings:
    role:
      {id: 10, choices: [switch, host], enum: roce_role, help: "a switch's port, or an RDMA NIC"}
    profile:
      {id: 34, choices: [lab, cisco, nvidia, sonic], enum: roce_profile_kind, prefix: ROCE_PROFILE,
       help: defaults for the DSCP map and the queues}
    rate: {id: 11, type: rate, min: ROCE_MIN_RATE, help: line rate; by default the link's speed}
    trust: {id: 12, choices: [dscp, pcp], enum: roce_trust, help: the field that chooses the queue}
    match:
      {id: 13, choices: [roce, all], enum: roce_match, help: what is mapped; the rest is queue 0}
    order: {id: 14, choices: [strict, any], enum: roce_order, help: insist that ECN acts before PFC}
    control-queue: {id: 47, type: queue, help: "for LACP, LLDP, ARP, BGP and the like"}
    delay-histogram: {id: 48, type: boolean, help: count each queue's packets by their delay}
    pfc-asymmetric: {id: 35, type: boolean, help: obey pauses on lossy queues too}
    watchdog:
      {id: 36, choices: [off, drop, forward, alert], enum: roce_watchdog_action,
       prefix: ROCE_WATCHDOG, default: drop, help: what a pause storm causes}
    watchdog-detect: {id: 37, type: time, min: 1ms, help: stuck time that makes a storm}
    watchdog-restore: {id: 38, type: time, min: 1ms, help: quiet time that ends it}
    wred-seed:
      {id: 40, role: switch, type: number, or: off, help: makes marks repeatable,
       note: off picks a random seed}
    sfc-interval: {id: 42, role: switch, type: time, help: least gap of a flow's SFC messages}
    sfc-proxy: {id: 44, role: switch, type: boolean, help: turn SFC into PFC for the peer}
    telemetry: {id: 54, role: switch, type: boolean, help: write HPCC's records at dequeue}
    sfc-max-pause: {id: 43, type: time, min: 1ns, help: the most that one may ask for}
    accept:
      id: 49
      enum: roce_accept
      argument: "[+]KIND,...|none"
      help: findings of check that are meant
      members: &accept
        [queue-0, queue-1, queue-2, queue-3, queue-4, queue-5, queue-6, queue-7,
         no-pfc, unmapped, roce-lossy, no-ecn, no-cc, no-ect, cnp-priority, order, headroom,
         not-obeyed, lossless-drops, flow-limit, no-watchdog, watchdog-time, storm, pfc-mismatch,
         map-mismatch, trust-mismatch, rate-mismatch, credit-mismatch, credit-silent, credit-size,
         hash-policy, mtu, port-on-bridge, bare-peer, bridge-between, bare-member, veth-ring,
         veth-rps, backlog, device-drops, link-down, memory-pressure, rate-not-reached, other-rdma,
         rxe-netns, mirred, driver-dcb, control-queue, global-pause, dcbx-agent, port-replaced,
         port-on-port, port-on-tunnel, tunnel-dscp, tunnel-match, tunnel-opaque, tunnel-mtu,
         no-telemetry, no-feedback]
    dscp-map:
      {id: 8, type: dscp, map: ROCE_DSCPS, argument: "DSCP:QUEUE...",
       help: "such as 26:3, 24-31:3 or all:0"}
    pcp-map:
      {id: 9, type: number, map: ROCE_PCPS, argument: "PCP:QUEUE...",
       help: the same for VLAN priorities}
    stamp-dscp: {id: 15, role: host, type: dscp, or: off, help: given to RoCE that has DSCP 0}
    stamp-ect: {id: 16, role: host, type: boolean, default: on, help: make RoCE ECN-capable}
    cc:
      {id: 17, role: host, choices: [none], enum: roce_cc_kind, prefix: ROCE_CC,
       default: dcqcn, help: congestion control}
    cnp-dscp: {id: 18, role: host, type: dscp, default: 48, help: of the CNPs that it sends}
    cnp-interval: {id: 19, role: host, type: time, help: least time between a flow's CNPs}
    base-rtt: {id: 51, role: host, type: time, min: 1ns, help: the longest idle round trip}
    feedback-dscp:
      {id: 52, role: host, type: dscp, or: off, help: "of feedback; off is the data's own"}
    feedback-timeout:
      {id: 53, role: host, type: time, min: 1ns, help: when an unanswered packet is lost}
    trim-nack:
      {id: 55, role: host, type: boolean, default: on, help: turn a trimmed packet into a NAK}
    entropy-bits:
      {id: 56, role: host, type: number, max: 14, help: low bits of a UDP port that vary}
    sfc-obey:
      {id: 45, role: host, type: boolean, default: on, help: let source flow control pause a flow}
    flow-limit:
      {id: 20, role: host, type: number, argument: COUNT, min: 1, max: 65536, default: 16384,
       help: flows in each direction, note: entries in each direction}
    flow-timeout:
      {id: 21, role: host, type: time, min: 1s, default: 30s, help: when an idle flow is forgotten}
    dcqcn-preset:
      {id: 22, role: host, choices: [lab, paper, connectx], enum: roce_dcqcn_preset,
       prefix: ROCE_DCQCN, help: defaults for the other dcqcn options}
    dcqcn-dilation:
      {id: 46, role: host, type: number, min: 1, default: 1,
       help: stands for a link N times faster}
    dcqcn-g: {id: 23, role: host, type: fraction, help: how fast alpha moves}
    dcqcn-alpha-init: {id: 24, role: host, type: fraction, help: alpha at the first CNP}
    dcqcn-alpha-period:
      {id: 25, role: host, type: time, min: 1ns, help: quiet time that lowers alpha}
    dcqcn-cut-interval: {id: 26, role: host, type: time, help: least time between rate decreases}
    dcqcn-clamp: {id: 27, role: host, type: boolean, help: every decrease lowers the target too}
    dcqcn-sampled: {id: 41, role: host, type: boolean, help: a CNP acts when a period ends}
    dcqcn-timer: {id: 28, role: host, type: time, min: 1ns, help: time for one increase stage}
    dcqcn-bytes: {id: 29, role: host, type: size, or: off, help: bytes for one increase stage}
    dcqcn-steps:
      {id: 30, role: host, type: number, argument: COUNT, max: 64, help: stages of fast recovery}
    dcqcn-ai: {id: 31, role: host, type: rate, min: 1bit, help: additive increase}
    dcqcn-hai: {id: 32, role: host, type: rate, min: 1bit, help: hyper increase}
    dcqcn-min-rate: {id: 33, role: host, type: rate, min: 1bit, help: no decrease goes below this}

queue:
  doc: Inside ROCE_A_PORT_QUEUE, and TCA_OPTIONS of a class. Queue N is class N + 1.
  prefix: ROCE_A_QUEUE
  other:
    pad: {id: 1, type: pad}
    default: {id: 2, type: u64, policy: NLA_U64, help: as for the port}
    explicit: {id: 3, type: u64, help: as for the port}
    index: {id: 4, type: u32, policy: "NLA_POLICY_MAX(NLA_U32, ROCE_QUEUES - 1)", help: required}
  settings:
    group: {id: 5, type: number, argument: G, max: 7, help: be scheduled with group G (0 to 7)}
    strict:
      {id: 6, type: flag, help: the group goes before weighted ones, note: belongs to the group}
    weight:
      {id: 7, type: number, argument: W, min: 1, max: 1000, help: the group's share (1 to 1000),
       note: "belongs to the group; alone, it ends STRICT"}
    min-rate:
      {id: 23, type: rate, or: off, help: "it gets this, ahead of strict queues too"}
    max-rate: {id: 24, type: rate, or: off, help: it sends no faster}
    limit:
      {id: 8, type: size, min: 64b, default: 300kb,
       help: depth for what PFC does not protect}
    trim:
      {id: 26, role: switch, type: size, or: off, max: 1kb, help: cut what does not fit to this}
    trim-dscp: {id: 27, role: switch, type: dscp, default: 48, help: of what was trimmed}
    trim-queue:
      {id: 28, role: switch, type: number, max: 7, help: for it; by default its DSCP's}
    wred:
      {id: 9, role: switch, choices: [off, ecn, drop], enum: roce_wred_mode, prefix: ROCE_WRED,
       help: what congestion does}
    wred-min: {id: 10, role: switch, type: size, help: depth at which it begins}
    wred-max: {id: 11, role: switch, type: size, help: depth at which it hits all}
    wred-prob: {id: 12, role: switch, type: percent, help: share hit just below wred-max}
    pfc: {id: 13, type: boolean, help: send and obey pause frames}
    xon: {id: 14, role: switch, type: size, max: 512mb, help: ingress backlog that resumes}
    xoff: {id: 15, role: switch, type: size, min: 1b, max: 512mb, help: ingress backlog that pauses}
    credit:
      {id: 22, type: size, or: off, max: 512mb, help: "credits for this buffer, in place of PFC"}
    pfc-watchdog:
      {id: 25, choices: [off, drop, forward, alert], enum: roce_watchdog_action,
       prefix: ROCE_WATCHDOG, help: by default the port's watchdog}
    headroom:
      {id: 16, role: switch, type: size, or: auto, max: 512mb, help: room above xoff or credit}
    reserved:
      {id: 17, role: switch, type: size, max: 512mb, help: its own part of the shared buffer}
    alpha: {id: 18, role: switch, type: factor, or: off, help: "threshold, times the free buffer"}
    xon-offset:
      {id: 19, role: switch, type: size, min: 1b, max: 512mb, default: 20kb,
       help: resume this far below that}
    sfc-threshold:
      {id: 20, role: switch, type: size, or: off, help: depth at which SFC pauses sources}
    sfc-target: {id: 21, role: switch, type: size, help: depth to which they let it drain}

cc:
  doc: Inside ROCE_A_PORT_CC_PARAMS. Each nest has masks of its own, and each value is a u64.
  prefix: ROCE_A_CC

cc-flow:
  doc: Inside ROCE_A_FLOW_CC.
  prefix: ROCE_A_CC_FLOW

switch:
  doc: The switch of a network namespace, over generic netlink. Settings work as a port's do.
  prefix: ROCE_A_SWITCH
  other:
    pad: {id: 1, type: pad}
    default: {id: 2, type: u64, policy: NLA_U64, help: "request: as for a port"}
    explicit: {id: 3, type: u64, help: "reply: as for a port"}
    replace: {id: 4, type: flag, policy: NLA_FLAG, help: "request: as for a port"}
    check: {id: 5, type: u64, policy: NLA_U64, help: "request: only check, with this size reserved"}
    clear-stats: {id: 6, type: flag, policy: NLA_FLAG, help: request}
    stats: {id: 7, type: nest, nests: sstat, help: "reply: since the last clear"}
    stats-total: {id: 8, type: nest, nests: sstat, help: "reply: since the start"}
    event-seq: {id: 9, type: u64, help: "reply: of the last event that was sent"}
  settings:
    buffer:
      {id: 10, type: size, or: auto, min: 1kb, default: 16mb,
       help: the buffer that the ports share, note: 0 is none}
    balance:
      {id: 11, choices: [off, ecmp, flowlet, spray], enum: roce_balance,
       help: how RoCE picks among equal routes}
    balance-seed: {id: 12, type: number, help: for the hash of a flow}
    flowlet-gap:
      {id: 13, type: time, or: auto, min: 100ns, help: idle time after which a flow may move,
       note: it reads 0}
    spray:
      {id: 14, choices: [write-only, all], enum: roce_spray, help: the packets that are sprayed}
    sfc: {id: 15, type: boolean, help: source flow control}
    sfc-dscp: {id: 16, type: dscp, default: 48, help: of its messages}
    accept:
      {id: 17, members: *accept, enum: roce_accept, argument: "[+]KIND,...|none",
       help: findings that are meant in this namespace}

wire:
  doc: IFLA_INFO_DATA of a rocewire. A setting belongs to both ends.
  prefix: ROCEWIRE_A
  other:
    pad: {id: 1, type: pad}
    peer-name:
      {id: 2, type: string, policy: "NLA_NUL_STRING, .len = IFNAMSIZ - 1",
       help: this and the next three are for a new wire}
    peer-netns-fd:
      {id: 3, type: u32, policy: NLA_U32, help: "without it, the requester's namespace"}
    peer-address: {id: 4, type: binary, policy: NLA_POLICY_ETH_ADDR, help: 6 bytes}
    peer-index: {id: 5, type: s32, policy: "NLA_POLICY_MIN(NLA_S32, 1)", help: the peer's ifindex}
  settings:
    speed: {id: 6, type: rate, help: 10gbit by default}
    delay: {id: 7, type: time, help: from one end to the other}
    loss: {id: 8, type: percent, help: share of frames that is lost, note: of all frames}
    seed:
      {id: 9, type: number, help: decides which they are, note: giving it starts the losses afresh}
    dscp: {id: 10, type: dscp, help: 48 by default}
    dscp-loss:
      {id: 11, type: percent, help: "further loss, of that DSCP only",
       note: of the IP packets with that DSCP}
    ber: {id: 16, type: ber, help: "bit error rate before FEC, such as 1e-6", note: before FEC}
    fec:
      {id: 17, choices: [off, light, strong], enum: rocewire_fec,
       help: "correct 0, 1 or 6 errors in a flit", note: it resets FEC_DELAY}
    fec-delay: {id: 18, type: time, help: "what that adds; 0, 10ns or 100ns by default"}
    retry: {id: 19, type: boolean, help: retransmit damaged flits}
  counters:
    lost: {id: 12, help: frames for this end that the wire lost}
    corrected: {id: 20, help: flits for this end that FEC corrected}
    replayed: {id: 21, help: flits for this end that were retransmitted}
    late: {id: 13, help: delivered over one largest frame too late}
    late_max_ns: {id: 14, constant: LATE_MAX, type: time, kind: level, help: the worst of those}
    throttled: {id: 15, help: stops because too much was on its way here}

pstat:
  doc: A port's counters. Each is a u64.
  prefix: ROCE_A_PSTAT
  table: port
  other:
    pad: {id: 1, type: pad}
  counters:
    pause_ignored: {id: 2, help: MAC control frames that changed nothing}
    ce_received: {id: 3, help: RoCE packets that arrived marked}
    ce_unpaired: {id: 4, help: "marks unanswered: sender's QP not known yet"}
    ce_ignored: {id: 5, help: "marks unanswered: no CNP could slow the sender"}
    cnp_sent: {id: 6, help: CNPs sent}
    cnp_received: {id: 7, help: CNPs received}
    cnp_ignored: {id: 8, help: CNPs received for no known flow}
    pair_collisions: {id: 9, help: "QPs paired by PSN, among several with one UDP port"}
    pair_ambiguous: {id: 10, help: responses that fitted more than one QP}
    flow_entries: {id: 11, kind: level, help: "flows in the table now, in both directions"}
    flow_evictions: {id: 12, help: flows that gave way to a new one}
    flow_overflows: {id: 13, help: packets whose flow found no room}
    flowlets: {id: 14, help: flowlets that were given this uplink}
    flowlets_moved: {id: 15, help: "of those, the ones whose flow had another"}
    sprayed_packets: {id: 16, help: came in here and got a path of their own}
    sfc_sent: {id: 17, help: SFC messages that this port's queues caused}
    sfc_received: {id: 18, help: SFC messages that this host received}
    sfc_ignored: {id: 19, help: "of those, the ones for no known flow"}
    sfc_proxied: {id: 20, help: SFC messages that were turned into PFC}
    control_packets: {id: 21, help: control frames that the control queue admitted}
    global_pauses: {id: 22, help: "802.3x pause frames, which a port ignores"}
    feedback_sent: {id: 23, help: feedback messages sent}
    feedback_received: {id: 24, help: feedback messages received}
    feedback_ignored: {id: 25, help: "of those, the malformed and those for no known flow"}
    feedback_timeouts: {id: 26, help: times that a flow gave packets up for lost}
    feedback_silent: {id: 27, help: times that a flow's peer was found not to answer}
    feedback_unfit: {id: 28, help: packets that could not be given a trailer}
    telemetry_full: {id: 29, help: packets that had no room for this port's record}
    telemetry_missing: {id: 30, help: feedback in which no switch had written a record}
    trim_received: {id: 31, help: packets that arrived trimmed}
    trim_nacks: {id: 32, help: NAKs that they made this host send}

qstat:
  doc: A queue's counters. Each is a u64.
  prefix: ROCE_A_QSTAT
  table: queue
  other:
    pad: {id: 1, type: pad}
  counters:
    tx_packets: {id: 2, show: always, help: frames sent}
    tx_bytes: {id: 3, type: size, show: always, help: "bytes sent, without the FCS"}
    roce_packets: {id: 4, help: RoCE frames sent}
    roce_bytes: {id: 5, type: size, help: RoCE bytes sent}
    other_packets: {id: 6, help: other frames sent}
    other_bytes: {id: 7, type: size, help: other bytes sent}
    backlog_packets: {id: 8, kind: level, help: frames waiting now}
    backlog_bytes: {id: 9, type: size, kind: level, show: always, help: bytes waiting now}
    peak_bytes: {id: 10, type: size, kind: peak, show: always, help: the highest backlog}
    peak_delay_ns: {id: 47, type: time, kind: peak, help: the longest that a sent packet waited}
    ce_marked: {id: 11, show: always, help: packets marked here}
    roce_lossy_packets: {id: 12, help: "RoCE, other than CNPs, that came to a lossy queue"}
    unprotected_packets: {id: 13, help: came to a lossless queue from where none can pause}
    drops: {id: 14, show: always, help: all drops}
    drops_limit: {id: 15, help: dropped by the queue's limit}
    drops_wred: {id: 16, help: dropped by WRED}
    drops_headroom: {id: 17, help: dropped because their ingress port had no headroom}
    drops_memory: {id: 18, help: dropped for their true size in memory}
    drops_gso: {id: 19, help: GSO packets that could not be segmented}
    drops_flush: {id: 20, help: dropped when the link went down}
    drops_watchdog: {id: 33, help: dropped because of a pause storm}
    drops_buffer: {id: 34, help: dropped at their threshold in the shared buffer}
    trim_packets: {id: 48, help: drops whose headers were kept}
    trim_sent: {id: 49, help: "of those, the ones that the trim queue took"}
    trim_drops: {id: 50, help: "of those, the ones that it had no room for"}
    ingress_backlog_bytes:
      {id: 21, type: size, kind: level, help: came in here and wait in any egress queue}
    ingress_peak_bytes: {id: 36, type: size, kind: peak, help: the highest ingress backlog}
    ingress_watchdog_drops: {id: 35, help: came in here during a storm and were dropped}
    ingress_headroom_drops: {id: 22, help: came in here and found no headroom}
    headroom_peak_bytes: {id: 23, type: size, kind: peak, help: the most headroom that was used}
    xoff_events: {id: 24, help: times that the ingress backlog reached xoff}
    xoff_sent: {id: 25, show: always, help: "pause frames sent, refreshes included"}
    xon_sent: {id: 26, help: resume frames sent}
    xoff_received: {id: 27, show: always, help: pause frames received}
    xon_received: {id: 28, help: resume frames received}
    pause_sent_ns: {id: 29, type: time, help: time for which the neighbour was paused}
    pause_received_ns: {id: 30, type: time, help: time for which this queue was paused}
    watchdog_storms: {id: 31, help: pause storms detected}
    watchdog_restores: {id: 32, help: pause storms that ended}
    paused: {id: 37, kind: level, help: 1 while this queue is paused}
    pausing: {id: 38, kind: level, help: 1 while the neighbour is paused}
    storm: {id: 39, kind: level, help: 1 during a pause storm}
    credit_bytes: {id: 40, type: size, kind: level, help: what this queue may send now}
    credit_peer_bytes:
      {id: 41, type: size, kind: level, help: the neighbour's buffer; 0 while it is silent}
    credit_stalled: {id: 42, kind: level, help: 1 while packets wait for credit}
    credit_stalls: {id: 43, help: times that they began to}
    credit_stall_ns: {id: 44, type: time, help: time for which they did}
    credit_sent: {id: 45, help: credit updates sent}
    credit_received: {id: 46, help: credit updates received}

sstat:
  doc: A switch's counters. Each is a u64.
  prefix: ROCE_A_SSTAT
  table: switch
  other:
    pad: {id: 1, type: pad}
  counters:
    ports: {id: 2, kind: level, show: always, help: ports with the role of a switch}
    reserved_bytes:
      {id: 3, type: size, kind: level, show: always,
       help: the part of the buffer that queues have reserved}
    shared_bytes:
      {id: 4, type: size, kind: level, show: always, help: the part of the buffer that queues share}
    shared_used_bytes:
      {id: 5, type: size, kind: level, show: always, help: the shared bytes that are in use now}
    shared_peak_bytes:
      {id: 6, type: size, kind: peak, show: always, help: the most shared bytes that were in use}
    path_changes: {id: 7, help: flowlets that took another uplink than the last}
