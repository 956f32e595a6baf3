# A thin layer over Meson. Each target installs the Debian packages that it lacks.

STATIC := $(foreach arch,x86_64 arm64 armhf ppc64le,build/$(arch)/pmustat)
FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS := 60

# Ninja knows what is out of date, and uses every core itself.
.PHONY: all run test test-full static bench deb fuzz lint clean build/native/pmustat $(STATIC)
.NOTPARALLEL:

all build/native/pmustat:
	@scripts/install-packages build
	@scripts/build native

# The workload compresses the program's own binary.
run: all
	@build/native/pmustat stat -- gzip -9 --stdout build/native/pmustat >/dev/null

# For a part of it: make test STAGES='unit cli:list'. The stages are in scripts/run-tests.
test:
	@scripts/run-tests $(STAGES)

test-full: test deb
	@scripts/run-tests slow sanitize fuzz
	@scripts/install-packages full
	@tests/install/clean-root

lint:
	@scripts/run-tests format shell tidy structure

static: $(STATIC)

$(STATIC): build/%/pmustat:
	@scripts/install-packages build
	@scripts/build $* pmustat

bench: all
	@scripts/install-packages bench
	@bench/run

deb:
	@scripts/install-packages build deb
	@scripts/build-debs

fuzz:
	@scripts/install-packages build fuzz
	@scripts/build sanitize all
	@set -e; for name in $(FUZZERS); do \
		echo "fuzzing $$name for $(FUZZ_SECONDS) s"; \
		scripts/fuzz $$name -max_total_time=$(FUZZ_SECONDS); \
	done

clean:
	rm -rf build
