load common

# fake NAME [BODY]: a program that logs its call. PATH has only these, and a few real tools.
fake() {
	printf '#!/bin/sh\necho "%s $*" >>"%s"\n%s\n' "$1" "$calls" "${2-}" >"$tools/$1"
	chmod +x "$tools/$1"
}

setup() {
	tools=$BATS_TEST_TMPDIR/tools calls=$BATS_TEST_TMPDIR/calls
	mkdir "$tools"
	for tool in dirname env flock grep sed sort; do ln -s "$(command -v $tool)" "$tools/"; done
}

pretend_debian() {
	fake apt-get
	fake sudo 'exec "$@"'
	fake dpkg-query 'echo installed present; echo config-files removed'
	fake apt-cache 'case $* in *unheard-of) ;; *) echo "  Candidate: 1.0" ;; esac'
}

install_packages() {
	PATH=$tools "$root/scripts/install-packages" "$@"
}

@test "only the missing packages are installed, and they are named" {
	pretend_debian
	run -0 install_packages present removed new unheard-of
	[[ $output == *installing*"new removed"*"has no unheard-of"* ]]
	grep -q '^apt-get .*install .*-recommends new removed$' "$calls"
}

@test "with nothing missing, apt is left alone" {
	pretend_debian
	run -0 install_packages present
	run -1 grep apt-get "$calls"
}

@test "another distribution is told the names" {
	run -0 install_packages build
	[[ $output == *"not Debian"*libjansson-dev* ]]
}

@test "a server that the tests need is not left running" {
	pretend_debian
	fake systemctl
	run -0 install_packages prometheus new
	run -0 grep -oE '^(systemctl (mask|disable).*|apt-get .* install)' "$calls"
	[[ ${lines[0]} == *"mask --runtime prometheus" && ${lines[1]} == *install ]]
	[[ ${lines[2]} == "systemctl disable prometheus" ]]
}

@test "a test program that crashes, stops short, is silent or is missing has failed" {
	tree=$BATS_TEST_TMPDIR/tree
	mkdir -p "$tree"/{scripts,tests/unit}
	cp "$root/scripts/run-tests" "$tree/scripts/"
	tools=$tree/scripts
	for script in build install-packages linux-source; do fake $script; done
	tools=$tree/build/native/tests/unit
	mkdir -p "$tools"
	fake test_sound 'echo "ok 1"; echo "ok 2 # SKIP why"; echo 1..2'
	fake test_wrong 'echo "not ok 1 - the reason"; echo 1..1; exit 1'
	fake test_crash 'echo 1..1; echo "ok 1"; exit 139'
	fake test_short 'echo 1..2; echo "ok 1"'
	fake test_silent
	touch "$tree"/tests/unit/test_{sound,wrong,crash,short,silent,missing}.c
	run -1 "$tree/scripts/run-tests" unit
	[[ $output == *"the reason"* && ${lines[-1]} == "4 passed, 5 failed, 1 skipped" ]]
	run -0 "$tree/scripts/run-tests" unit:sound
}
