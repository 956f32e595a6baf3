load common

# One build serves every test: from a release tarball of the files as they now are.
setup_file() {
	local source=$BATS_FILE_TMPDIR/source unpacked=$BATS_FILE_TMPDIR/unpacked
	export prefix="$BATS_FILE_TMPDIR/any prefix"
	# CI starts with an empty cache, and filling it makes this build half as slow again.
	[[ -z ${CI-} ]] || export CCACHE_DISABLE=1
	"$root/scripts/copy-source" "$source"
	git -C "$source" init -q
	git -C "$source" add .
	git -C "$source" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
		commit -qm release
	meson setup "$source" "$source/build" -Dtests=disabled
	meson dist -C "$source/build" --no-tests --formats gztar
	mkdir "$unpacked"
	tar -xf "$source"/build/meson-dist/pmustat-*.tar.gz -C "$unpacked" --strip-components=1
	meson setup "$unpacked" "$unpacked/build" --prefix "$prefix" -Doptimization=0 -Dtests=disabled
	meson install -C "$unpacked/build"
	rm -rf "$source" "$unpacked"
}

@test "the installed program needs neither its source nor its build" {
	cd /
	run -0 "$prefix/bin/pmustat" list --names metrics --machine power10
	[[ $output == *DISPATCH_STALL_CPI* ]]
	run -7 "$prefix/bin/pmustat" stat -e task-clock -- sh -c 'exit 7'
	[[ $output == *task-clock* ]]
}

plain() { sed 's/\\f.//g; s/\\[&]//g; s/\\-/-/g' "$@"; }

@test "each command has a manual page that names each of its options" {
	grep -q '^\.TH "pmustat" "1"' "$prefix/share/man/man1/pmustat.1"
	commands=$(pmustat --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | grep -vx help)
	[[ $commands == *list*info* ]]
	for command in $commands; do
		page=$(plain "$prefix/share/man/man1/pmustat"{"-$command",}.1)
		# These pages refer to stat's for the options that they share with it.
		[[ ! $command =~ ^(plan|report|compare)$ ]] || page+=$(plain "$prefix/share/man/man1/pmustat-stat.1")
		for option in $(pmustat "$command" --help | sed -n 's/^ \{2,6\}\(-., \)\?\(--[a-z][a-z0-9-]*\).*/\2/p'); do
			[[ $page == *"$option"* ]] || { echo "pmustat-$command(1) lacks $option"; false; }
		done
	done
}

@test "completions are installed where the shells look" {
	cmp "$root/completions/pmustat.bash" "$prefix/share/bash-completion/completions/pmustat"
	cmp "$root/completions/_pmustat" "$prefix/share/zsh/site-functions/_pmustat"
}

@test "a catalogue under the prefix serves every user" {
	echo '[{"MetricName": "site_wide", "MetricExpr": "2 * ipc"}]' >"$BATS_TEST_TMPDIR/site.json"
	XDG_DATA_HOME=$prefix/share "$prefix/bin/pmustat" catalog import "$BATS_TEST_TMPDIR/site.json" --name site
	run -0 "$prefix/bin/pmustat" list --names metrics site_ --machine cortex-a53
	[[ $output == site_wide ]]
}
