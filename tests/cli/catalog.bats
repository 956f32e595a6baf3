load common

setup() {
	samples=$root/tests/catalogs
	stored=$XDG_DATA_HOME/pmustat
	cd "$BATS_TEST_TMPDIR" || return
}

events_in() {
	pmustat catalog list --format json | jq --arg name "$1" '.catalogs[] | select(.name == $name).events'
}

@test "a catalogue is imported, listed, replaced and removed" {
	run -0 pmustat catalog import "$samples/linux" --name mine
	[[ $output == "Imported 5 models, 11 events, 6 metrics into $stored/mine.catalog" ]]
	run -0 pmustat catalog import "$samples/arm/r0p3.json" --name mine
	[[ $(events_in mine) == 4 ]]
	run -0 pmustat catalog remove mine
	[[ -z $(ls -A "$stored") ]]
	run -2 pmustat catalog remove mine
	[[ $output == *"no imported catalogue is called 'mine'"* ]]
}

@test "a folder, a source tree and a tarball give the same image" {
	mkdir -p linux-9/tools/perf/pmu-events scratch
	cp -r "$samples/linux" linux-9/tools/perf/pmu-events/arch
	echo '{"not": "events"}' >linux-9/other.json
	tar czf 'linux:9; x.tar.gz' --force-local linux-9
	pmustat catalog import "$samples/linux" --output folder.catalog
	pmustat catalog import linux-9 --output tree.catalog
	TMPDIR=$PWD/scratch pmustat catalog import linux:9* --output tarball.catalog
	cmp folder.catalog tree.catalog
	cmp folder.catalog tarball.catalog
	[[ -z $(ls -A scratch) ]]
}

@test "a tarball that is cut short imports nothing" {
	tar czf whole.tar.gz -C "$samples" linux
	head -c 600 whole.tar.gz >cut.tar.gz
	run -2 pmustat catalog import cut.tar.gz --name cut
	[[ $output == *"cannot unpack cut.tar.gz"* ]]
	[[ ! -e $stored/cut.catalog ]]
}

@test "each thing left out is reported with its file and name" {
	cp -r "$samples/linux/x86" vendor
	echo '[{"EventName": "BAD.CODE", "EventCode": "zz"}]' >vendor/oldlake/more.json
	echo '[{"EventName": ' >vendor/anylake/cut.json
	echo 'GenuineIntel-6-F0,v1,nolake,core' >>vendor/mapfile.csv
	run -0 pmustat catalog import vendor --name vendor
	[[ $output == *"oldlake/more.json: BAD.CODE: EventCode 'zz' is not a number"* ]]
	[[ $output == *"anylake/cut.json: line 2"* ]]
	[[ $output == *"mapfile.csv: GenuineIntel-6-F0: there is no folder nolake"* ]]
	[[ $(events_in vendor) == 7 ]]
	[[ $(pmustat catalog import vendor --name vendor --format json | jq '.omissions | length') == 3 ]]
}

@test "a source with nothing usable leaves the old catalogue" {
	pmustat catalog import "$samples/linux" --name mine
	echo '{"name": "a package", "version": "1"}' >package.json
	run -2 pmustat catalog import package.json --name mine
	run -2 pmustat catalog import absent.json --name mine
	[[ $(events_in mine) == 11 ]]
}

@test "a name cannot leave the folder" {
	for name in ../up .hidden '' a/b built-in; do
		run -2 pmustat catalog import "$samples/linux" --name "$name"
		run -2 pmustat catalog remove "$name"
	done
	[[ ! -e $XDG_DATA_HOME ]]
}

@test "out of disk, the old catalogue stays whole" {
	pmustat catalog import "$samples/linux" --name mine
	run -2 prlimit --fsize=65536 pmustat catalog import "$root/data" --name mine
	[[ $output == *"nothing has changed"* ]]
	[[ $(events_in mine) == 11 && $(ls -A "$stored") == mine.catalog ]]
}

@test "killed or failing at any step of the write, the old catalogue stays whole" {
	needs strace
	pmustat catalog import "$samples/linux" --name mine
	for fault in flock:signal=KILL write:signal=KILL fsync:signal=KILL renameat:signal=KILL \
		write:error=ENOSPC:when=1 fsync:error=EIO; do
		run ! strace -o /dev/null -e "inject=$fault" \
			pmustat catalog import "$samples/arm/r0p3.json" --name mine
		[[ $(events_in mine) == 11 ]]
	done
	pmustat catalog import "$samples/arm/r0p3.json" --name mine
	[[ $(events_in mine) == 4 && $(ls -A "$stored") == mine.catalog ]]
}

@test "a damaged catalogue is an error, and can be removed" {
	pmustat catalog import "$samples/linux" --name mine
	sed -i 's/event=0x1c0/event=0x1c1/' "$stored/mine.catalog"
	run -2 pmustat catalog list
	[[ $output == *"is damaged: the checksum of acme/rocket is wrong"* ]]
	: >"$stored/mine.catalog"
	run -2 pmustat catalog list
	run -0 pmustat catalog remove mine
}
