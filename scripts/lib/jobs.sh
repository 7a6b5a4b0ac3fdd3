# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Test jobs, one for each CPU at a time. A job prints its cases as indented KTAP.

LOGS=$ROOT/build/logs
JOB_NAMES=() JOB_COMMANDS=()

# add_job NAME COMMAND...: the last to be added runs first, so add the longest last.
add_job() {
	JOB_NAMES=("$1" "${JOB_NAMES[@]}")
	JOB_COMMANDS=("$(printf '%q ' "${@:2}")" "${JOB_COMMANDS[@]}")
}

# Put the job's name, and how long it has run, before each line.
label() {
	local line start=$SECONDS

	while IFS= read -r line; do
		printf '[%s %ds] %s\n' "$1" $((SECONDS - start)) "$line"
	done
}

# A job that fails with no failed case to show for it, as on a kernel warning, is one itself.
run_job() {
	local name=$1 log=$LOGS/$1.log

	(eval "$2") 2>&1 | tee "$log" | label "$name" ||
		grep -q '^  not ok' "$log" || echo "  not ok 0 $name" | tee -a "$log"
}

# Each failed case, after what it printed. Of a job that failed by itself, that is its last lines.
show_failures() {
	local log

	for log; do
		awk -v job="$(basename "$log" .log)" '
			/^  not ok / {
				for (i = n > 25 ? n - 25 : 0; i < n; i++)
					print "[" job "] " said[i]
				print "[" job "] " $0
			}
			/^  (not )?ok / { n = 0; next }
			{ said[n++] = $0 }' n=0 "$log"
	done
}

# Run them all, and print the failures and the sum. It fails if any case did.
run_jobs() {
	local i passed skipped failed logs=()

	mkdir -p "$LOGS"
	for i in "${!JOB_NAMES[@]}"; do
		[ "$i" -lt "$(nproc)" ] || wait -n || true
		logs+=("$LOGS/${JOB_NAMES[i]}.log")
		run_job "${JOB_NAMES[i]}" "${JOB_COMMANDS[i]}" &
	done
	wait

	show_failures "${logs[@]}"
	read -r passed failed skipped < <(awk '
		/^  (ok |1\.\.0 ).*# SKIP/ { skipped++; next }
		/^  ok / { passed++ }
		/^  not ok / { failed++ }
		END { print passed + 0, failed + 0, skipped + 0 }' "${logs[@]}")
	echo "$skipped skipped; the logs are in ${LOGS#"$ROOT"/}"
	echo "$passed passed, $failed failed"
	[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
