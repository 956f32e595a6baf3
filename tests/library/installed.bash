# shellcheck shell=bash
# install_library BUILD TAGS: installs that build's files under the test's folder, and points
# pkg-config and the loader at them.
install_library() {
	export installed=$BATS_FILE_TMPDIR/installed
	meson install -C "$1" --no-rebuild --quiet --destdir "$installed" --tags "$2"
	PKG_CONFIG_LIBDIR=$(dirname "$(find "$installed" -name pmustat.pc)")
	export PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR=$installed
	export LD_LIBRARY_PATH=${PKG_CONFIG_LIBDIR%/pkgconfig}
	export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1
}

# compile COMPILER SOURCE OUTPUT [FLAG]...: as a user would. The flag -static links statically.
compile() {
	local compiler=$1 source=$2 output=$3 found linking=--shared
	shift 3
	[[ " $* " != *" -static "* ]] || linking=--static
	read -ra found <<<"$(pkg-config --cflags --libs "$linking" pmustat)"
	"$compiler" -Wall -Werror -pthread "$@" -o "$output" "$source" -x none "${found[@]}"
}

# build_for_guest SOURCE...: against the installed library of $guest_board, or of arm64.
# Sets `programs` to boot's options.
build_for_guest() {
	local build source compiler
	build=$(board_build "${guest_board:-a53}")
	install_library "$build" devel
	compiler=$(sed -n "s/^sys_root = '\(.*\)'/\1/p" "$build/cross.ini")/musl-gcc
	programs=()
	for source; do
		programs+=(--file "$BATS_FILE_TMPDIR/$(basename "$source" .c)")
		compile "$compiler" "$source" "${programs[-1]}" -O2 -D_GNU_SOURCE -static
	done
}

# assert_row NAME EXPECTED PERCENT TRUST: in the output of region-loop, the least of that name.
assert_row() {
	local value trust
	# shellcheck disable=SC2154 # bats sets it
	read -r _ value trust < <(grep "^$1 " <<<"$output" | sort -nk2)
	near "$value" "$2" $(($2 * $3 / 100))
	[[ $trust == "$4" ]]
}
