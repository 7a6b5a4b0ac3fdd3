check agents 1
check endpoints 1
check expiry_ns 3600000000000
check gpus 4
check hold_ns 0
check interval_ns 500000000
check nodes 1
margin 0.3
route 100 198.19.1.0 169.254.1.2 dom
route 100 198.19.1.1 169.254.1.2 dom
route 101 198.19.1.0 169.254.0.1 rail
route 101 198.19.1.0 None None
route 101 198.19.1.1 169.254.0.1 rail
route 101 198.19.1.1 None None
rule 199 dom 101
rule 200 None 100
