#!/usr/bin/env bats
load common

setup_file() {
	export all_rules=$BATS_FILE_TMPDIR/rules.yml
	pmustat-exporter --rules >"$all_rules"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	started=() cgroups=()
	work=$build/tests/programs/known-work
}

teardown() {
	((${#started[@]} == 0)) || { kill "${started[@]}" 2>/dev/null; wait "${started[@]}" || true; }
	((${#cgroups[@]} == 0)) || rmdir "${cgroups[@]}" 2>/dev/null || true
}

# eventually COMMAND...
eventually() {
	local try
	for ((try = 0; try < 150; try++)); do
		"$@" && return
		sleep 0.1
	done
	return 1
}

start_exporter() {
	((EUID == 0)) || skip "counting on every CPU needs root"
	pmustat-exporter --listen 127.0.0.1:0 "$@" 2>log 3>&- &
	exporter=$! started+=("$!")
	eventually grep -q 'serving http' log || { cat log; return 1; }
	url=$(sed -n 's/.*serving //p' log)
	port=${url##*:} port=${port%%/*}
}

scrape() {
	curl -sS --noproxy '*' --max-time 20 "$@" "$url"
}

# count EVENT [TEXT IN THE LABELS]
count() {
	scrape | grep -F "pmustat_event_total{event=\"$1\"" | grep -F -e "${2-}" |
		awk '{ sum += $NF } END { if (NR) printf "%.0f\n", sum; else exit 1 }'
}

make_cgroup() {
	local mount
	mount=$(findmnt -n -t cgroup -O perf_event -o TARGET; findmnt -n -t cgroup2 -o TARGET)
	[[ -n $mount ]] || skip "no cgroup hierarchy is mounted"
	cgroup=${mount%%$'\n'*}/pmustat-test-$$-$1
	mkdir "$cgroup" || skip "cannot make a cgroup"
	cgroups+=("$cgroup")
}

work_in_cgroup() {
	sh -c 'echo $$ >"$1/cgroup.procs" && exec "$2" "$3"' - "$cgroup" "$work" "$1"
}

# n2_series INSTANCE REVISION GROUP EVENT=COUNT...: each count is for one minute.
n2_series() {
	local labels="instance=\"$1\",model=\"neoverse-n2\",revision=\"$2\",group=\"$3\"" pair
	shift 3
	echo "      - {series: 'pmustat_group_running_seconds_total{$labels}', values: 0+30x10}"
	for pair; do
		echo "      - {series: 'pmustat_event_total{event=\"${pair%=*}\",$labels}', values: 0+${pair#*=}x10}"
	done
}

@test "promtool accepts the metrics, and scrapes never reset a count" {
	needs promtool
	start_exporter -e page-faults,cpu-clock,faults
	scrape | promtool check metrics
	before=$(count page-faults)
	"$work" 5000
	sleep 0.02
	((before + 5000 <= $(count page-faults)))
	[ "$(scrape | grep -v '^#' | sed 's/ [^ ]*$//' | sort | uniq -d)" = '' ]
}

@test "a cgroup is counted from when it comes until it goes, whatever its name" {
	needs promtool
	start_exporter -e page-faults --cgroup "^pmustat-test-$$-.*"
	make_cgroup 'a"b\c'
	eventually count page-faults 'a\"b\\c'
	work_in_cgroup 20000
	sleep 0.02
	near "$(count page-faults cgroup=)" 20200 200
	scrape | promtool check metrics
	rmdir "$cgroup"
	is_gone() { ! scrape | grep -q cgroup=; }
	eventually is_gone
}

@test "Prometheus scrapes it, and a query returns a known count" {
	needs prometheus
	make_cgroup query
	start_exporter -e mem:0x10000000:w/name=writes/u --cgroup "${cgroup##*/}"
	cat >prometheus.yml <<-END
		global: {scrape_interval: 200ms, scrape_timeout: 200ms}
		scrape_configs: [{job_name: pmustat, static_configs: [{targets: ['127.0.0.1:$port']}]}]
	END
	prometheus --config.file prometheus.yml --storage.tsdb.path data \
		--web.listen-address 127.0.0.1:0 2>prometheus.log 3>&- &
	started+=("$!")
	eventually grep -q 'Listening on' prometheus.log
	server=$(sed -n 's/.*"Listening on" address=//p' prometheus.log)
	work_in_cgroup 1234
	has_count() {
		promtool query instant "http://$server" 'sum(pmustat_event_total{name="writes",cgroup!=""})' |
			grep -q '=> 1234 @'
	}
	eventually has_count
}

@test "promtool accepts the rules of the whole catalogue, and what is left out is named" {
	needs promtool
	promtool check rules --lint-fatal "$all_rules"
	grep -q 'name: "pmustat-power10"' "$all_rules"
	grep -q '# left out: .*--literal smt_on' "$all_rules"
	run -0 pmustat-exporter --rules --machine cortex-a55
	[[ $output == *pmustat:ipc:rate5m* && $output != *neoverse* ]]
}

@test "a mixed machine names its events as the rules for each of its cores do" {
	for machine in biglittle w400; do
		pmustat-exporter --rules --sysroot "$machines/$machine" | grep -v '# left out' >whole
		sed -n 's/^  - name: "pmustat-\(.*\)"$/\1/p' whole | while read -r core; do
			pmustat-exporter --rules --machine "$core" | grep -v '# left out'
		done >parts
		[ "$(grep -c 'record: pmustat:ipc:' whole)" = 2 ]
		diff <(sort -u whole) <(sort -u parts)
	done
}

@test "an imported chip's formulas do not reach other chips with its generic model" {
	needs promtool
	mkdir -p vendor/x86/{old,older}
	printf '%s\n' Family-model,Version,Filename,EventType GenuineIntel-6-3E,v1,old,core \
		GenuineIntel-6-2D,v1,older,core >vendor/x86/mapfile.csv
	echo '[{"MetricName": "wide", "MetricExpr": "4 * cycles"}]' >vendor/x86/old/metrics.json
	echo '[{"MetricName": "wide", "MetricExpr": "2 * cycles"}]' >vendor/x86/older/metrics.json
	pmustat catalog import vendor --name vendor
	{
		printf '%s\n' 'rule_files: [old.yml, older.yml]' 'evaluation_interval: 5m' 'tests:' \
			'  - interval: 1m' '    input_series:'
		for chip in old older; do
			pmustat-exporter --rules --machine $chip >$chip.yml
			n2_series $chip '' 0 cycles=60 | sed "s/neoverse-n2/intel-generic/; s/instance/core_type/"
		done
		cat <<-'END'
			    promql_expr_test:
			      - expr: sum by (core_type) (pmustat:wide:rate5m)
			        eval_time: 5m
			        exp_samples: [{labels: '{core_type="old"}', value: 4}, {labels: '{core_type="older"}', value: 2}]
		END
	} >test.yml
	promtool test rules test.yml
}

@test "two cores that the rules cannot tell apart share one group of them" {
	needs promtool
	pmustat-exporter --rules --machine 0x410fd040+0x410fd0a0 >rules.yml
	promtool check rules --lint-fatal rules.yml
}

@test "its help offers each option once, and none that only stat takes" {
	run -0 pmustat-exporter --help
	[[ $(grep -c -e '--cgroup [A-Z]' <<<"$output") == 1 && $output == *--metric-no-merge* ]]
	[[ $output != *--rerun* ]]
	run -2 pmustat-exporter --rules --rerun
}

@test "an N2 r0p0 and an r0p3 in one fleet each get the values that report gives" {
	needs promtool
	counts=(cycles=60000 stall_slot=240000 stall_slot_frontend=150000 stall_slot_backend=90000
		op_spec=90000 op_retired=72000)
	for pair in "${counts[@]}"; do echo "${pair#*=},,${pair%=*},1000,100.00,,"; done >counts.csv
	# Evaluating every other core's rules too takes seconds.
	awk '/^  - name:/ { other = !/neoverse-[nv]2|arm64-generic/ } !other' "$all_rules" >rules.yml
	{
		printf '%s\n' 'rule_files: [rules.yml]' 'evaluation_interval: 5m' 'tests:' \
			'  - interval: 1m' '    input_series:'
		for revision in r0p0 r0p3; do
			n2_series "$revision" "$revision" 0 "${counts[@]}"
			n2_series "$revision" "$revision" 1 cycles=7 # another group's must not be used
		done
		echo '    promql_expr_test:'
		for revision in r0p0 r0p3; do
			for metric in frontend_bound backend_bound bad_speculation retiring; do
				value=$(pmustat report --machine "neoverse-n2-$revision" --format json counts.csv |
					field metrics "$metric" value)
				echo "      - expr: count(abs(pmustat:$metric:rate5m{instance=\"$revision\"} - $value) < 1e-9)"
				echo "        eval_time: 10m"
				echo "        exp_samples: [{labels: '{}', value: 1}]"
			done
		done
	} >test.yml
	promtool test rules test.yml
	# frontend_bound: (150000 - 60000) / 300000 on r0p0, and 150000 / 300000 on r0p3.
	grep -qE 'frontend_bound.*r0p0"} - (30|29\.9999)' test.yml
	grep -q 'frontend_bound.*r0p3"} - 50' test.yml
}

@test "slow, oversized and many clients cannot keep a scrape out" {
	start_exporter -e page-faults
	for ((i = 0; i < 200; i++)); do
		exec {client}<>"/dev/tcp/127.0.0.1/$port"
		printf 'GET /met' >&"$client"
	done
	count page-faults
	(($(find "/proc/$exporter/fd" -lname 'socket:*' | wc -l) <= 129))
	[ "$(scrape -o /dev/null -w '%{http_code}' -H "X: $(printf '%020000d' 0)")" = 431 ]
	[ "$(scrape -o /dev/null -w '%{http_code}' -d x)" = 405 ]
}

@test "memory stays flat over 100,000 scrapes" {
	start_exporter -e page-faults
	resident_kib() { awk '/^RssAnon/ { print $2 }' "/proc/$exporter/status"; }
	curl -sSf --noproxy '*' "$url?[1-1000]" >/dev/null
	before=$(resident_kib)
	# The requests do not wait for their answers, which is several times faster.
	exec {client}<>"/dev/tcp/127.0.0.1/$port"
	awk 'BEGIN {
		for (left = 100000; left--;)
			printf "GET /metrics HTTP/1.1\r\nHost: test\r\n%s\r\n", left ? "" : "Connection: close\r\n"
	}' >&"$client" 3>&- &
	[ "$(grep -c '^pmustat_failures_total 0' <&"$client")" = 100000 ]
	(($(resident_kib) - before < 64))
}

@test "it counts with CAP_PERFMON alone, which is all that its unit holds" {
	((EUID == 0)) || skip "giving a capability needs root"
	(($(</proc/sys/kernel/perf_event_paranoid) < 3)) || skip "paranoid level 3 wants CAP_SYS_ADMIN"
	[ "$(sed -n 's/^\(AmbientCapabilities\|CapabilityBoundingSet\)=//p' \
		"$build/exporter/pmustat-exporter.service" | sort -u)" = CAP_PERFMON ]
	run -124 timeout 1 setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps +perfmon \
		--ambient-caps +perfmon /dev/fd/5 --listen 127.0.0.1:0 -e page-faults \
		5<"$build/pmustat-exporter"
	[[ $output == *serving* && $output != *:u* ]]
}

@test "a bad address or a taken port is an error with its cause" {
	start_exporter -e page-faults
	run -2 pmustat-exporter -e page-faults --listen "127.0.0.1:$port"
	[[ $output == *"already in use"* ]]
	run -2 pmustat-exporter -e page-faults --listen 127.0.0.1:99999
	[[ $output == *"--listen cannot be"* ]]
}
