# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which of the tests in selftests/lib/names.sh run on which kernel.

# The oldest and the newest. Every distribution's kernel lies between them.
BRACKET=(5.10 newest)

# A case for each part of the modules that differs between kernels.
SHORT_TESTS=(port/balance:avoid port/dcb:stock_dcb wire/rocewire:ethtool
	port/settings:follows_the_link port/trace rocectl/cli:real_figures port/pfc_paths:cascade
	port/watchdog:drops_its rdma/rdma_programs:ib_write_bw-ipv4 port/pfc_release:surv
	port/pfc_release:draining port/tunnels:vxlan-6-routed port/tunnels:geneve-6-bridged
	rdma/rdma_programs:are_held port/control_traffic:what_is port/queue_rates:stock_dcb
	programs/hosts:isolated programs/mpi:ucx programs/faults:routes
	host/feedback:stays_valid-hpcc port/trim:tags port/telemetry:earlier
	rdma/lossy_fabric:accepts rdma/lossy_fabric:tail)

# The others add time on the debug kernel, but reach no more of the module.
DEBUG_TESTS=(port/classify:linear port/ecn:flooded port/pfc_release:ingress_port_deleted
	host/cnp:two-0-1 port/settings:live rdma/rdma_programs:rping port/watchdog:drops_its
	port/buffer:p0 port/dcb:dscp_map port/trace:pause wire/rocewire:tags-2 port/balance:avoid
	port/sfc:tags port/sfc:queued port/sfc:edge port/credit:recovers port/pfc_release:txq
	stress/memory:long_wire stress/malformed stress/smp:keeps stress/churn stress/rocewire_smp
	port/tunnels:each_hop port/tunnels:spreads_the_flows_of_one_outer_port_with-flowlet
	rdma/rdma_programs:are_held port/control_traffic:waiting port/queue_rates:stock_dcb
	host/feedback:wrong host/feedback:silent_peer_gets_the_line_rate_until_it_answers-nscc
	host/feedback:each_other port/trim:tags port/telemetry:earlier
	rdma/lossy_fabric:trimmed_tail)

# The folders in the order of the time that they take, so that the CPUs finish together.
SHORTEST_FIRST=(compat wire host docs healthd stress rocectl port rdma programs rocelab)

# A test that no run would ever choose must not pass for one that has run.
check_every_test_has_a_place() {
	local file folder

	while read -r file; do
		[[ " ${FOLDERS[*]} bench " == *" ${file%/*} "* ]] ||
			die "selftests/$file is in none of the folders of selftests/lib/names.sh"
	done < <(find "$SELFTESTS" -type f -executable ! -path "$SELFTESTS/run" -printf '%P\n')
	for folder in "${MODULE_FOLDERS[@]}" "${TOOL_FOLDERS[@]}"; do
		[[ " ${SHORTEST_FIRST[*]} " == *" $folder "* ]] || die "SHORTEST_FIRST lacks $folder"
	done
}

# selection NAME: the tests in it.
selection() {
	case $1 in
	all) tests_in system "${MODULE_FOLDERS[@]}" "${TOOL_FOLDERS[@]}" ;;
	usual) selection all | grep -vx -e system/install -e system/packages ;;
	short) printf '%s\n' "${SHORT_TESTS[@]}" ;;
	debug) printf '%s\n' "${DEBUG_TESTS[@]}" ;;
	no-guest) tests_in sim source | grep -vx source/portability ;;
	esac
}

# plan usual|all|long: a kernel and its selection on each line, with the longest last.
plan() {
	local kernels kernel others=short

	mapfile -t kernels < <(default_kernels)
	[ "$1" != usual ] || { echo "${kernels[-1]} usual" && return; }
	[ "$1" != long ] || others=all
	if is_debian; then
		for kernel in "${BRACKET[@]}"; do
			[ "$kernel" = "${kernels[0]}" ] || echo "$kernel $others"
		done
		[ "$1" != long ] || echo "rt all"
	fi
	for kernel in "${kernels[@]::${#kernels[@]}-1}"; do
		echo "$kernel $others"
	done
	echo "${kernels[-1]} all"
}
