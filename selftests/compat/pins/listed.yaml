16 ports
18 flows
buffer s0 8388608
buffer s1 8388608
buffer s2 8388608
flow 0 h0 h3 20480 0 25437
flow 1 h0 h3 20480 10000 25437
flow 10 h1 h2 1152 4972 16033
flow 11 h1 h2 2007 6447 16306
flow 12 h1 h3 1199 8256 19031
flow 13 h1 h3 3977 9985 19946
flow 14 h2 h3 3445 10574 10465
flow 15 h1 h0 2148 10918 10050
flow 16 h0 h1 1470 16974 9807
flow 17 h1 h2 3805 18771 16908
flow 2 h0 h2 8192 5000 18364
flow 3 h1 h2 8192 5000 18364
flow 4 h0 h3 4096 0 19984
flow 5 h1 h0 4096 0 10673
flow 6 h2 h1 4096 0 17001
flow 7 h3 h2 4096 0 10673
flow 8 h3 h2 1355 401 9770
flow 9 h0 h2 1808 3876 16243
options s0 h0 drop 40960 10
options s1 h2 alert 40960 20
port h0 s0 25000000000
port h1 s0 25000000000
port h2 s1 25000000000
port h3 s1 25000000000
port s0 h0 25000000000
port s0 h1 25000000000
port s0 s1 50000000000
port s0 s1.1 50000000000
port s0 s2 25000000000
port s1 h2 25000000000
port s1 h3 25000000000
port s1 s0 50000000000
port s1 s0.1 50000000000
port s1 s2 25000000000
port s2 s0 25000000000
port s2 s1 25000000000
setting ack_dscp 48
setting ack_every 2
setting ber 0
setting delay 2000
setting dilation 2000
setting engine "packet"
setting entropy "flow"
setting fec "off"
setting health "off"
setting health_interval 10000
setting isolate "auto"
setting loss 0
setting payload 2048
setting rate 25000000000
setting recovery "go-back-n"
setting reroute 5000
setting retry "off"
setting seed 7
setting stop 100000000
setting timeout 10000000
setting window 65536
setting write_only "off"
