# shellcheck shell=bash disable=SC2034,SC2154 # guest-run shares its variables
# The x86 boards of guest-run: Linux's own Intel and AMD drivers above the counters of pmu-model.c.

# id: family, model and stepping. A core: its design, slots a cycle for one thread, general
# counters, mask of fixed counters and bytes in PERF_METRICS.
choose_x86_board() {
	local id
	vendor=GenuineIntel version=5 capabilities=0x74c0 threads=1 hypervisor=off small=()
	case $board in
	skylakex) id=(6 0x55 4) version=4 capabilities=0x33c5 threads=2 big=(skylake 2 4 7 0) ;;
	skylakex-nosmt) id=(6 0x55 4) version=4 capabilities=0x33c5 big=(skylake 4 8 7 0) ;;
	icelakex) id=(6 0x6a 6) capabilities=0x74c5 big=(icelake 5 8 15 4) ;;
	icelakex-vm) id=(6 0x6a 6) version=2 capabilities=0x2000 hypervisor=on big=(icelake 5 8 7 0) ;;
	sapphirerapids) id=(6 0x8f 8) big=(cove 6 8 15 8) ;;
	sapphirerapids-vm) id=(6 0x8f 8) version=2 capabilities=0x2000 hypervisor=on big=(cove 6 8 7 0) ;;
	graniterapids) id=(6 0xad 1) big=(cove 6 8 15 8) ;;
	sierraforest) id=(6 0xaf 3) big=(crestmont 6 8 7 0) ;;
	alderlake) id=(6 0x97 2) big=(cove 6 8 15 8) small=(gracemont 5 6 7 0) ;;
	alderlake-p-only) id=(6 0x97 5) big=(cove 6 8 15 8) ;;
	meteorlake) id=(6 0xaa 4) big=(cove 6 8 15 8) small=(crestmont 6 8 7 0) ;;
	lunarlake) id=(6 0xbd 1) version=6 big=(cove 8 10 15 8) small=(skymont 8 8 0x77 0) ;;
	arrowlake) id=(6 0xc6 2) version=6 big=(cove 8 10 15 8) small=(skymont 8 8 0x77 0) ;;
	zen3) vendor=AuthenticAMD id=(0x19 0x01 1) version=1 big=(zen 6 6 0 0) ;;
	zen4) vendor=AuthenticAMD id=(0x19 0x11 1) version=2 big=(zen 6 6 0 0) ;;
	zen5) vendor=AuthenticAMD id=(0x1a 0x02 1) version=2 big=(zen 8 6 0 0) ;;
	*) return 1 ;;
	esac
	local least=$((threads == 2 || ${#small[@]} ? 2 : 1))
	arch=amd64 qemu=qemu-system-x86_64 package=qemu-system-x86 cpus=${GUEST_CPUS:-$least}
	((cpus % least == 0)) || die "$board needs an even number of CPUs"
	processor=qemu64,vendor=$vendor,family=$((id[0])),model=$((id[1])),stepping=${id[2]}
	processor+=",level=0x23,xlevel=0x80000022,hypervisor=$hypervisor,svm=off,arat=on,model-id=Model of $board @ 1.00GHz"
	# The version, PERF_CAPABILITIES, the first small CPU, and the counters of each kind of core.
	local IFS=,
	model="$version,$capabilities,$((${#small[@]} ? cpus / 2 : 0)),${big[*]:2}${small:+,${small[*]:2}}"
}

# Prints the rules of one kind of core: events for each million instructions in user mode.
# shellcheck disable=SC2034 # the variables are used in the sums that rate and share work out
rates() {
	local kind=$1 design=$2 width=$3 cycles=800000 retiring=102 wasted=17 front=51 back=85
	[[ $design != *mont ]] || cycles=1600000 retiring=51 wasted=34 front=68 back=102
	local slots=$((width * cycles))
	rate() { echo "$kind $1 $(($2))"; }
	share() { rate "$1" "(slots * ($2) + 127) / 255"; }
	register() { echo "$kind $1 msr $2"; }

	rate 0xc0 1000000
	if [[ $design == zen ]]; then
		rate 0x76 cycles; rate 0x100000120 2000000; rate 0xc2 200000; rate 0xc3 4000
		rate 0xff60 20000; rate 0x964 5000; rate 0x40 300000; rate 0x729 300000
		share 0xc1 retiring; share 0x7aa retiring+wasted; share 0x1000001a0 front
		share 0x100001ea0 back; share 0x1000060a0 0; share 0x1000000c2 15
		rate "$(printf %#x $((0x1000001a0 | width << 24)))" "cycles * 34 / 255"
		rate 0x96 1000; rate 0x19f 1000; rate 0x2d6 170000; rate 0xa2d6 120000
		return
	fi
	rate 0x3c cycles; rate 0x300 2000000; rate 0xc4 200000; rate 0xc5 4000
	rate 0x4f2e 20000; rate 0x412e 5000; rate 0x81d0 300000; rate 0x82d0 100000
	case $design in
	skylake) # with SMT on, both threads are always busy
		rate 0x13c 50000; rate 0x20013c 50000; rate 0x20003c cycles; rate 0x23c "width == 4 ? 50000 : 0"
		share 0x2c2 retiring; share 0x10e retiring+12; share 0x19c front
		rate 0x10d "slots * 5 / 255 / 4"; rate 0x20010d "cycles * 5 / 255"
		;;&
	icelake | cove)
		rate 0x400 slots; rate 0x1a4 slots; rate 0x2ec cycles
		share 0x8000 retiring; share 0x8100 wasted; share 0x8200 front; share 0x8300 back
		share 0x8400 15; share 0x8500 12; share 0x8600 34; share 0x8700 60
		share 0x2c2 retiring; share 0x19c front; share 0x2a4 back
		;;&
	icelake) rate 0x13c 50000; rate 0x1c0 1000000 ;;&
	skylake | icelake) register 0x1b7 0x1a6; register 0x1bb 0x1a7; register 0x1c6 0x3f7 ;;
	cove)
		rate 0x13c 2000000; register 0x12a 0x1a6; register 0x12b 0x1a7
		register 0x1c6 0x3f7; register 0x2c6 0x3f7; register 0x3c6 0x3f7
		;;
	*mont)
		rate 0x13c 2000000; register 0x1b7 0x1a6; register 0x2b7 0x1a7; share 0x73 wasted
		;;&
	gracemont) share 0xc2 retiring; share 0x71 front; share 0x74 back ;;
	crestmont) share 0x72 retiring; share 0x71 front; share 0x74 back ;;
	skymont) share 0x2c2 retiring; share 0x19c front; share 0x2a4 back ;;
	esac
}

# Fills $images. It unpacks busybox, since installing it would replace the host's own.
build_x86_images() (
	[[ $(uname -m) == x86_64 ]] || die "the x86 boards need an x86-64 host"
	quietly "$scripts/install-packages" x86-kernel
	cd "$tmp" || exit
	quietly apt-get download busybox-static
	quietly dpkg-deb -x busybox-static_*.deb unpacked
	say "building the guest's kernel (once; some minutes)"
	mkdir source build
	xz -dcT0 /usr/src/linux-source-6.12.tar.xz |
		tar -x -C source --strip-components=1 --exclude=drivers/gpu/drm/amd/include --exclude=tools/testing
	cp "$here/x86/pmu-model.c" build/
	# Only another option can switch on the hooks that the model uses.
	{ cat source/Kconfig; printf 'config PMU_MODEL\n\tdef_bool y\n\tselect PARAVIRT_XXL\n'; } >build/Kconfig.model
	local make=(env -u MAKEFLAGS make -s -j"$(nproc)" -C source O="$tmp/build" KBUILD_KCONFIG=Kconfig.model
		KBUILD_BUILD_USER=pmustat KBUILD_BUILD_HOST=guest)
	quietly "${make[@]}" KCONFIG_ALLCONFIG="$here/x86/kernel.config" allnoconfig
	quietly "${make[@]}" drivers-y=pmu-model.o bzImage
	mkdir -p "$images.part"
	cp build/arch/x86/boot/bzImage "$images.part/kernel"
	cp "$(find unpacked -path '*/bin/busybox')" "$images.part/busybox"
	mv -T "$images.part" "$images"
)
