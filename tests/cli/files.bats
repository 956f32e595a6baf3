# No command loses a user's file: what an output may replace, and when.
# shellcheck disable=SC2016 # inner shells expand what is in single quotes
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	echo precious >mine
	echo '[{"MetricName": "m", "MetricExpr": "faults * 2"}]' >m.json
}

count() { pmustat stat -e faults "$@"; }
record() { count -q --record "$@"; }
intact() { [[ $(<mine) == precious ]]; }
targets() { pmustat report --format json "$1" | jq -r '(.measurements // [.])[].target' | xargs; }

@test "--record replaces a recording or an empty file, and nothing else" {
	run -125 count --record ./mine m.json
	[[ $output == *"./mine, which is not a recording"* ]]
	run -125 record mine --append -- true
	intact
	: >run
	record run -- true
	record run -- echo
	[[ $(targets run) == echo ]]
}

@test "a recording is private, and a report keeps the mode that it had" {
	umask 022
	: >empty
	chmod 640 mine
	count --record new -o mine -- true
	count --record empty -I 100 -o report -- true
	[[ $(stat -c %a new empty mine report | xargs) == "600 600 640 644" ]]
}

@test "a run that fails before it has a result changes no file" {
	record run -- true
	cp run before
	for failure in '-- ./typo' '-p 4194303 -- true' '--pre false -- true' '-I 10 -- ./typo' \
		'--append -- ./typo'; do
		# shellcheck disable=SC2086 # each is a list of words
		run ! count --record run -o mine $failure
		# shellcheck disable=SC2086
		run ! count --record new -o newer $failure
	done
	run -125 count --record run -o run -- true
	run -125 count --record new -o ./new -- true
	run -2 pmustat report -o mine absent
	run -2 pmustat report -o mine run absent
	run -2 pmustat report --merge -o new run absent
	intact
	cmp run before
	[[ $(ls -A) == $'before\nm.json\nmine\nrun' ]]
}

@test "a kill before the first result leaves the old files" {
	record run -- true
	run -137 count --record run -o mine -- sh -c 'kill -9 $PPID'
	intact
	[[ $(targets run) == true && $(ls -A) == $'m.json\nmine\nrun' ]]
}

@test "no output replaces what the workload reads, by any name" {
	ln mine hard
	ln -s mine soft
	for name in mine hard soft "../${PWD##*/}/mine"; do
		run -125 count -o "$name" -- cat mine
		[[ $output == *"a file that the command names"* ]]
	done
	run -125 count -o mine -- dd if=soft
	run -125 count -o mine -- grep -fmine m.json
	run -125 count -o mine -- sh -c 'sort <mine;true'
	run -125 count -o mine --pre 'cat "mine"' -- true
	run -125 sh -c 'pmustat stat -o mine -- cat <mine'
	run -125 sh -c 'pmustat stat --log-fd 9 -- cat mine 9<>mine'
	run -125 count -o m.json --catalog m.json -- true
	intact
	mkdir bin
	echo '#!/bin/sh' >bin/app
	chmod +x bin/app
	PATH=$PWD/bin:$PATH run -125 count -o bin/app -- app
	[[ $output == *"the program that is to run"* ]]
	record run -- true
	run -125 record run -- pmustat report run
}

@test "no report or import replaces its own input" {
	record run -- true
	cp run before
	ln run hard
	run -2 pmustat report -o hard run
	run -2 sh -c 'pmustat report -o run - <hard'
	run -2 sh -c 'pmustat report run >>run'
	cmp run before
	mkdir folder
	ln -s ../m.json folder/linked.json
	run -2 pmustat catalog import m.json -o ./m.json
	run -2 pmustat catalog import folder -o m.json
	run -2 pmustat report --catalog folder -o m.json run
	jq -e '.[0].MetricName == "m"' m.json
	pmustat catalog import folder -o folder/image
	pmustat catalog import folder -o folder/image
}

@test "links stay links, and lead to the new contents" {
	ln -s mine soft
	ln -s absent dangling
	count -x, -o soft --record dangling -- true
	[[ -L soft && -L dangling && $(targets absent) == true ]]
	grep ,faults, mine
	ln mine hard
	pmustat report --format json -o hard absent
	jq -e '.target == "true"' mine
}

@test "pipes, devices and inherited descriptors are written as they are" {
	count -x, -o /dev/stdout -- true >>mine
	count -x, -o /dev/fd/9 -- true 9>>mine
	[[ $(head -n 1 mine) == precious && $(grep -c ,faults, mine) == 2 ]]
	[[ $(record /dev/stdout -- true | targets -) == true ]]
	mkfifo pipe
	record pipe -- true 3>&- &
	[[ $(targets pipe) == true && -p pipe ]]
	count -o /dev/null --record /dev/null -- true
}

@test "with -I, whoever follows the old file sees the new intervals" {
	exec 9<mine
	count -I 10 -x, -o mine -- sleep 0.03
	grep ,faults, <&9
}

@test "--append adds a measurement, also after one that was cut off" {
	record run --append -- true
	record run --append -- echo
	[[ $(targets run) == "true echo" ]]
	truncate -s -5 run
	record run --append -- pwd
	[[ $(targets run) == "true echo pwd" ]]
	head -c 100 run >short
	record short --append -- true
	[[ $(targets short) == true ]]
}

@test "two runs cannot record to one file at once" {
	run -125 record run --append -- pmustat stat --record run --append -- true
	[[ $output == *"another pmustat is writing to run"* ]]
}

@test "without room, the old file stays whole" {
	record run -- true
	cp run before
	run -125 prlimit --fsize=100 pmustat stat -o mine --record run -- true
	run -125 prlimit --fsize=$(($(stat -c %s run) + 500)) pmustat stat -q -e faults --record run --append -- true
	run -2 prlimit --fsize=100 pmustat report --format html -o mine run
	[[ $output == *"mine: File too large"* ]]
	intact
	cmp run before
	run -2 prlimit --fsize=40 pmustat info --sysroot "$machines/power10" --capture board
	[[ -z $(ls -A board) ]]
}

@test "a file that root replaces keeps its owner" {
	((EUID == 0)) || skip "needs root"
	chown 65534:65534 mine
	count -o mine -- true
	[[ $(stat -c %u:%g mine) == 65534:65534 && $(<mine) == *faults* ]]
}

@test "ranks are refused a name that they would share" {
	local launcher
	for launcher in 'OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=3' PMIX_RANK=2 \
		'PMI_ID=0 MPI_LOCALNRANKS=3' 'SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=3'; do
		for name in run run.%h; do
			# shellcheck disable=SC2086 # a list of words
			run -125 env $launcher pmustat stat --record $name -- touch ran
			[[ $output == *%r* && ! -e ran ]]
		done
	done
	PMI_RANK=0 PMI_SIZE=1 record alone -- true
	SLURM_PROCID=0 SLURM_NTASKS=64 record batch-script -- true
	PMI_RANK=1 PMI_SIZE=2 MPI_LOCALNRANKS=1 record %h -- true
	PMI_RANK=7 PMI_SIZE=9 record wrapped.007 -- true
	PMI_RANK=7 PMI_SIZE=9 record /dev/null -- true
}

@test "a launcher's rank comes before the one that Slurm left behind" {
	local variable
	for variable in PMI_ID PMIX_RANK PALS_RANKID MV2_COMM_WORLD_RANK FLUX_TASK_RANK; do
		env SLURM_PROCID=0 SLURM_NTASKS=1 $variable=5 pmustat stat -q --record $variable.%r -- true
		head -n 1 $variable.5 | jq -e '.rank == 5 and .rank_count == null'
	done
	SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=4 PMIX_RANK=1 PMIX_NAMESPACE=slurm.pmix.7.0 record %r -- true
	head -n 1 1 | jq -e '.rank_count == 4'
}

@test "a signal during an import ends tar, and leaves no temporary folder" {
	mkdir bin scratch
	tar czf source.tgz m.json
	for signal in TERM HUP; do
		printf '#!/bin/sh\nkill -%s $PPID\nexec sleep 60\n' $signal >bin/tar
		chmod +x bin/tar
		PATH=$PWD/bin:$PATH TMPDIR=$PWD/scratch run env --default-signal \
			timeout -s KILL 30 pmustat catalog import source.tgz -o mine
		[[ $status == $((128 + $(kill -l $signal))) && -z $(ls -A scratch) ]]
	done
	intact
}
