# What release 0.1.0 stored and documented still works: see tests/released/README.md.
load stat

@test "the recordings, catalogues, options, JSON keys and library calls of 0.1.0 still work" {
	needs_root
	needs cc
	"$root/tests/released/check" "$build" "$root"
}
