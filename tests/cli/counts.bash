# Made-up counts in the layout of perf stat -x, for the tests of each format.

# counts VALUE NAME ...: events that ran for RAN percent of the time.
counts() {
	while (($#)); do
		echo "$1,,$2,1000000,${RAN:-100.00},,"
		shift 2
	done
}

# n2_counts FRONTEND BACKEND L2_MISS: percentages of the slots, on an N2 from r0p3 on.
n2_counts() {
	counts 1000000 cpu_cycles $(($1 * 50000)) stall_slot_frontend $(($2 * 50000)) stall_slot_backend \
		$((($1 + $2) * 50000)) stall_slot 900000 op_spec 900000 op_retired \
		$(($3 * 10000)) stall_backend_mem
}

# intervals N [SPIKE]: an IPC of 2, but of 9 in the interval SPIKE.
intervals() {
	awk -v n="$1" -v spike="${2:-0}" 'BEGIN { for (i = 1; i <= n; i++) {
		printf "%.9f,1000,,cycles,1000000,100.00,,\n", i / 1000
		printf "%.9f,%d,,instructions,1000000,100.00,,\n", i / 1000, i == spike ? 9000 : 2000 } }'
}
