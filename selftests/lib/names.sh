# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which selftests there are, and what a name on the command line stands for.
# A test's full name is FOLDER/NAME, and its folder says what it needs.

SELFTESTS=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)

# These need a machine with the modules. The first test the modules, and the others the tools.
MODULE_FOLDERS=(port host wire rdma stress)
TOOL_FOLDERS=(rocectl rocelab programs healthd compat docs)
# system/ starts its own VMs and takes a kernel's name. sim/ and source/ need neither.
FOLDERS=("${MODULE_FOLDERS[@]}" "${TOOL_FOLDERS[@]}" system sim source)

declare -A ALIASES=(
	[health]=healthd/routing
	[health_etcd]=healthd/etcd
	[health_host]=healthd/coexistence
	[host_notify]=host/cnp
	[host_pace]=host/pacing
	[lab_attach]=rocelab/attach
	[lab_capacity]=rocelab/capacity
	[lab_elephants]="sim/load_balancing sim/collectives"
	[lab_files]=sim/files
	[lab_host]=rocelab/host_network
	[lab_ns3]=sim/ns3
	[lab_output]=rocelab/output
	[lab_reports]="rocelab/reports sim/results"
	[lab_scenarios]="sim/scenarios rocelab/agreement rocelab/kernel_only"
	[lab_standing]=rocelab/up
	[lab_verdict]=rocelab/verdict
	[tools]=rocectl/cli
)

# tests_in FOLDER...
tests_in() {
	local folder file

	for folder; do
		for file in "$SELFTESTS/$folder"/*; do
			[[ $file == *.py || (-f $file && -x $file) ]] || continue
			file=${file##*/}
			echo "$folder/${file%.py}"
		done
	done
}

mapfile -t ALL_TESTS < <(tests_in "${FOLDERS[@]}")

# program_of TEST[:CASE]
program_of() {
	local path=$SELFTESTS/${1%%:*}

	if [ -e "$path.py" ]; then echo "$path.py"; else echo "$path"; fi
}

# Those that selftests/run can run. Their cases can be chosen.
is_for_run() {
	[[ $1 != system/* && $1 != source/* ]]
}

# tests_named NAME: a folder, a full name, a file's name or an alias, with or without its path.
tests_named() {
	local name=${1#./} test

	name=${name#selftests/} name=${name%/} name=${name%.py}
	[ -n "$name" ] || return 0
	for test in "${ALL_TESTS[@]}"; do
		if [[ $name == "$test" || $name == "${test%/*}" || $name == "${test#*/}" ||
			" ${ALIASES[$name]:-} " == *" $test "* ]]; then
			echo "$test"
		fi
	done
}

# resolve NAME[:CASE]: print each TEST[:CASE] that it stands for, and fail if there is none.
# Of several tests, CASE chooses those that have such a case.
resolve() {
	local tests test word=${1#*:} status=1

	mapfile -t tests < <(tests_named "${1%%:*}")
	for test in "${tests[@]}"; do
		if [[ $1 != *:* ]]; then
			echo "$test"
		elif is_for_run "$test" &&
			[[ ${#tests[@]} = 1 || $("$(program_of "$test")" --list) == *"$word"* ]]; then
			echo "$test:$word"
		else
			continue
		fi
		status=0
	done
	return $status
}
