activity compute
activity network
activity peers
activity transfer
algorithm collnet-chain
algorithm collnet-direct
algorithm nvls
algorithm nvls-tree
algorithm pat
group data
group expert
group next-stage
group previous-stage
group tensor
node dom0
node dom1
node dom2
node dom3
node leaf0
node leaf1
node leaf2
node leaf3
node reduce0
node reduce1
node reduce2
node reduce3
node reduce4
node s0c0
node s0g0
node s0g0-1
node s0g1
node s0g1-1
node s0g2
node s0g2-1
node s0g3
node s0g3-1
node s0n0
node s0n1
node s0n2
node s0n3
node s0p0
node s0p1
node s0p2
node s0p3
node s0r0
node s0r1
node s0r2
node s0r3
node s0x0
node s0x1
node s0x2
node s0x3
node s1c0
node s1g0
node s1g0-1
node s1g1
node s1g1-1
node s1g2
node s1g2-1
node s1g3
node s1g3-1
node s1n0
node s1n1
node s1n2
node s1n3
node s1p0
node s1p1
node s1p2
node s1p3
node s1r0
node s1r1
node s1r2
node s1r3
node s1x0
node s1x1
node s1x2
node s1x3
node s2c0
node s2g0
node s2g0-1
node s2g1
node s2g1-1
node s2g2
node s2g2-1
node s2g3
node s2g3-1
node s2n0
node s2n1
node s2n2
node s2n3
node s2p0
node s2p1
node s2p2
node s2p3
node s2r0
node s2r1
node s2r2
node s2r3
node s2x0
node s2x1
node s2x2
node s2x3
node s3c0
node s3g0
node s3g0-1
node s3g1
node s3g1-1
node s3g2
node s3g2-1
node s3g3
node s3g3-1
node s3n0
node s3n1
node s3n2
node s3n3
node s3p0
node s3p1
node s3p2
node s3p3
node s3r0
node s3r1
node s3r2
node s3r3
node s3x0
node s3x1
node s3x2
node s3x3
node spine0
plot-timeline-1.csv end_ns
plot-timeline-1.csv series
plot-timeline-1.csv start_ns
result.json .jobs[].busiest_link.delay_ns number
result.json .jobs[].busiest_link.network_ns number
result.json .jobs[].busiest_link.node string
result.json .jobs[].busiest_link.port string
result.json .jobs[].collectives[].algorithm string
result.json .jobs[].collectives[].bytes number
result.json .jobs[].collectives[].calls number
result.json .jobs[].collectives[].collective string
result.json .jobs[].collectives[].group string
result.json .jobs[].collectives[].predicted_ns number
result.json .jobs[].collectives[].protocol string
result.json .jobs[].collectives[].ranks number
result.json .jobs[].collectives[].stage number
result.json .jobs[].collectives[].time_ns number
result.json .jobs[].compute_share number
result.json .jobs[].data_parallel number
result.json .jobs[].expert_parallel number
result.json .jobs[].gpus number
result.json .jobs[].held_up_by string
result.json .jobs[].jitter_ns number
result.json .jobs[].name string
result.json .jobs[].network_share number
result.json .jobs[].peer_share number
result.json .jobs[].pipeline_parallel number
result.json .jobs[].scale_down number
result.json .jobs[].slowest_rank.delay_ns number
result.json .jobs[].slowest_rank.host string
result.json .jobs[].slowest_rank.rank number
result.json .jobs[].start_ns number
result.json .jobs[].step_ns number
result.json .jobs[].step_times_ns[] number
result.json .jobs[].steps number
result.json .jobs[].tensor_parallel number
result.json .jobs[].timeline[].activity string
result.json .jobs[].timeline[].end_ns number
result.json .jobs[].timeline[].host string
result.json .jobs[].timeline[].start_ns number
result.json .jobs[].timeline_is_cut boolean
result.json .jobs[].wrong
result.json .network_share number
result.json .step_ns number
