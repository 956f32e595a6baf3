#include <ftw.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "harness.h"
#include "machine/machine.h"
#include "machine/pattern.h"

#define CPUS "sys/devices/system/cpu/"
#define PMUS "sys/bus/event_source/devices/"

static char scratch[64];

static void make_scratch(void)
{
	snprintf(scratch, sizeof(scratch), "/tmp/pmustat-machine-XXXXXX");
	ck_assert_ptr_nonnull(mkdtemp(scratch));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	return remove(path);
}

static void remove_scratch(void)
{
	nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *relative, const char *text)
{
	char *path = arena_printf(test_arena, "%s/%s", scratch, relative);
	FILE *file;

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	ck_assert_ptr_nonnull(file);
	fprintf(file, "%s\n", text);
	ck_assert_int_eq(fclose(file), 0);
}

static struct machine *open_at(const char *sysroot)
{
	struct machine *machine = NULL;

	assert_ok(machine_open(test_arena, sysroot, &machine, test_diag));
	return machine;
}

static struct machine *capture(const char *name)
{
	return open_at(source_path(arena_printf(test_arena, "tests/machines/%s", name)));
}

/* "ID PMU CPUS" for each cluster. */
static const char *clusters_of(struct machine *machine)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const cluster_list *clusters;

	assert_ok(machine_clusters(machine, &clusters, test_diag));
	vector_for_each(cluster, clusters) {
		buffer_printf(&text, "%s%s %s ", text.length ? "; " : "",
			      cluster->cpu_id ? cluster->cpu_id : "-",
			      cluster->pmu ? pmu_name(cluster->pmu) : "-");
		cpus_print(&cluster->cpus, &text);
	}
	return arena_strdup(test_arena, buffer_text(&text));
}

static double literal(struct machine *machine, const char *name)
{
	double value = -1;

	ck_assert_int_eq(machine_literal(machine, name, &value), 0);
	return value;
}

static const struct {
	const char *name, *arch, *clusters;
} captures[] = {
	{ "a53", "arm64", "0x410fd034 armv8_pmuv3 0" },
	{ "a55", "arm64", "0x411fd050 armv8_pmuv3 0" },
	{ "a73", "arm64", "0x410fd092 armv8_pmuv3 0" },
	{ "armhf-a53", "arm64", "0x410fd034 armv7_cortex_a15 0" },
	{ "armhf-a55", "arm64", "0x411fd050 armv7_cortex_a15 0" },
	{ "armhf-a73", "arm64", "0x410fd092 armv7_cortex_a15 0" },
	{ "biglittle", "arm64", "0x410fd034 armv8_cortex_a53 0; 0x410fd092 armv8_cortex_a73 1" },
	{ "n2-r0p0", "arm64", "0x410fd490 armv9_neoverse_n2 0" },
	{ "n2-r0p3", "arm64", "0x410fd493 armv9_neoverse_n2 0" },
	{ "power10", "powerpc", "0x00800200 cpu 0" },
	{ "w400", "arm64", "0x410fd034 armv8_pmuv3 0-1; 0x410fd092 armv8_pmuv3 2" },
	{ "zen5-vm", "x86", "AuthenticAMD-26-2-1 - 0-1" },
};

START_TEST(each_capture_is_identified)
{
	struct machine *machine = capture(captures[_i].name);

	ck_assert_str_eq(machine_arch(machine), captures[_i].arch);
	ck_assert_str_eq(clusters_of(machine), captures[_i].clusters);
	ck_assert_int_eq(machine_is_32_bit(machine), text_starts_with(captures[_i].name, "armhf"));
}
END_TEST

/* The same machine by another road: the CPU's own answer against /proc/cpuinfo. */
START_TEST(the_live_id_is_the_one_that_the_kernel_prints)
{
	ck_assert_str_eq(clusters_of(open_at(NULL)), clusters_of(open_at("/")));
	ck_assert_str_eq(machine_arch(open_at(NULL)), machine_arch(open_at("/")));
}
END_TEST

START_TEST(intel_hybrid_has_one_id_and_two_clusters)
{
	put("proc/cpuinfo", "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\n"
			    "model\t\t: 151\nmodel name\t: Core @ 2.10GHz\nstepping\t: 10\n");
	put(CPUS "online", "0-2,4-5");
	put(PMUS "cpu_core/cpus", "0-3");
	put(PMUS "cpu_atom/cpus", "4-5");
	put(PMUS "cstate_core/cpumask", "0");
	ck_assert_str_eq(clusters_of(open_at(scratch)),
			 "GenuineIntel-6-97-A cpu_core 0-2; GenuineIntel-6-97-A cpu_atom 4-5");
	ck_assert_double_eq_tol(literal(open_at(scratch), "SYSTEM_TSC_FREQ"), 2.1e9, 1);
}
END_TEST

START_TEST(a_32_bit_kernel_tells_its_clusters_apart_by_cpuinfo)
{
	put("proc/cpuinfo", "processor : 0\r\nCPU implementer : 0x41\r\nCPU variant : 0x0\r\n"
			    "CPU part : 0xd03\r\nCPU revision : 4\r\n\r\n"
			    "processor : 1\nCPU implementer : 0x41\nCPU variant : 0x1\n"
			    "CPU part : 0xd09\nCPU revision : 12\n\nRevision : 0400");
	put(PMUS "armv7_cortex_a7/type", "6");
	ck_assert_str_eq(clusters_of(open_at(scratch)),
			 "0x410fd034 armv7_cortex_a7 0; 0x411fd09c armv7_cortex_a7 1");
	ck_assert(machine_is_32_bit(open_at(scratch)));
}
END_TEST

START_TEST(revisions_differ_and_a_cluster_may_lack_a_pmu)
{
	put(CPUS "online", "0-2");
	put(CPUS "cpu0/regs/identification/midr_el1", "0x00000000410fd490");
	put(CPUS "cpu1/regs/identification/midr_el1", "0x00000000410fd493");
	put(CPUS "cpu2/regs/identification/midr_el1", "0x00000000410fd493");
	put(PMUS "armv8_pmuv3_0/cpus", "0-1");
	put(PMUS "armv8_pmuv3_1/cpus", "");
	ck_assert_str_eq(clusters_of(open_at(scratch)),
			 "0x410fd490 armv8_pmuv3_0 0; 0x410fd493 armv8_pmuv3_0 1; 0x410fd493 - 2");
}
END_TEST

START_TEST(s390_is_spelt_as_in_perf)
{
	put("proc/cpuinfo", "vendor_id       : IBM/S390\n# processors    : 1");
	put("proc/sysinfo", "Manufacturer:         IBM\nType:                 3931\n"
			    "Model:                704              A01\nPlant: 02");
	ck_assert_str_eq(clusters_of(open_at(scratch)), "IBM,3931,704,A01 - 0");
	put("proc/service_levels", "CPU-MF: Counter facility: version=3.7 authorization=002f");
	put(PMUS "cpum_cf/type", "8");
	ck_assert_str_eq(clusters_of(open_at(scratch)), "IBM,3931,704,A01,3.7,002f cpum_cf 0");
}
END_TEST

START_TEST(riscv_is_spelt_as_in_perf)
{
	put("proc/cpuinfo", "processor\t: 0\nhart\t\t: 1\nmvendorid\t: 0x489\n"
			    "marchid\t\t: 0x8000000000000007\nmimpid\t\t: 0x4210427\n");
	ck_assert_str_eq(clusters_of(open_at(scratch)), "0x489-0x8000000000000007-0x4210427 - 0");
	ck_assert_str_eq(machine_arch(open_at(scratch)), "riscv");
}
END_TEST

START_TEST(a_sysroot_with_only_a_pmu_works)
{
	struct machine *machine;
	double value;

	put(PMUS "cpu/type", "4");
	machine = open_at(scratch);
	ck_assert_str_eq(clusters_of(machine), "- cpu 0");
	ck_assert_int_eq(machine_literal(machine, "num_cores", &value), -ENODATA);
	ck_assert_int_eq(machine_literal(machine, "num_moons", &value), -ENOENT);
	ck_assert_int_eq(machine_cpu_place(machine, 0).socket, NONE);
}
END_TEST

START_TEST(what_is_not_a_sysroot_is_refused_by_name)
{
	struct machine *machine = NULL;

	ck_assert_int_eq(machine_open(test_arena, "/no/such", &machine, test_diag), -ENOENT);
	assert_contains(test_diag->cause, "'/no/such'");
	assert_contains(test_diag->remedy, "--capture");
	ck_assert_int_eq(machine_open(test_arena, scratch, &machine, test_diag), -ENOENT);
	assert_contains(test_diag->cause, "is not a sysroot");
	ck_assert_int_eq(machine_open(test_arena, "", &machine, test_diag), -ENOENT);
	ck_assert_ptr_null(machine);
}
END_TEST

START_TEST(files_are_read_when_first_needed_and_once)
{
	struct machine *machine;
	struct pmu *pmu;

	put(PMUS "cpu/type", "4");
	machine = open_at(scratch);
	put(PMUS "msr/type", "7");
	pmu = machine_find_pmu(machine, "MSR");
	ck_assert_ptr_nonnull(pmu);
	put(PMUS "msr/type", "9");
	put(PMUS "msr/events/tsc", "event=0x00");
	ck_assert_uint_eq(pmu_type(pmu), 9);
	ck_assert_ptr_nonnull(pmu_find_event(pmu, "tsc"));
	put(PMUS "msr/type", "11");
	ck_assert_uint_eq(pmu_type(pmu), 9);
	ck_assert_int_eq(pmu_kind(pmu), PMU_OTHER);
}
END_TEST

/* Two packages of two cores of two threads, numbered as x86 does; CPU 7 is offline. */
START_TEST(topology_gives_places_and_literals)
{
	struct machine *machine;
	struct cpu_place place;

	put(CPUS "online", "0-6");
	put(CPUS "present", "0-7");
	put("sys/devices/system/node/node0/cpulist", "0-1,4-5");
	put("sys/devices/system/node/node3/cpulist", "2-3,6");
	for (int cpu = 0; cpu < 7; cpu++) {
		const char *at = arena_printf(test_arena, CPUS "cpu%d/topology", cpu);
		int core = cpu % 4;

		put(arena_printf(test_arena, "%s/core_id", at), core % 2 ? "1" : "0");
		put(arena_printf(test_arena, "%s/physical_package_id", at), core / 2 ? "1" : "0");
		put(arena_printf(test_arena, "%s/die_id", at), "-1");
		put(arena_printf(test_arena, "%s/thread_siblings_list", at),
		    arena_printf(test_arena, "%d,%d", core, core + 4));
		put(arena_printf(test_arena, "%s/package_cpus_list", at),
		    core / 2 ? "2-3,6" : "0-1,4-5");
	}
	machine = open_at(scratch);
	place = machine_cpu_place(machine, 6);
	ck_assert(place.core == 0 && place.socket == 1 && place.die == NONE && place.node == 3);
	ck_assert_double_eq(literal(machine, "num_cpus"), 8);
	ck_assert_double_eq(literal(machine, "num_cpus_online"), 7);
	ck_assert_double_eq(literal(machine, "num_cores"), 4);
	ck_assert_double_eq(literal(machine, "num_packages"), 2);
	ck_assert_double_eq(literal(machine, "num_dies"), 2);
	ck_assert_double_eq(literal(machine, "SMT_on"), 1);
	ck_assert_double_eq(literal(machine, "has_pmem"), 0);
}
END_TEST

START_TEST(an_uncore_event_has_its_scale_and_unit)
{
	const struct pmu_event *event;
	struct pmu *pmu;

	put(PMUS "power/cpumask", "0,18");
	put(PMUS "power/events/energy-pkg", "event=0x02");
	put(PMUS "power/events/energy-pkg.scale", "2.5e-10");
	put(PMUS "power/events/energy-pkg.unit", "Joules");
	put(PMUS "power/events/energy-pkg.per-pkg", "1");
	pmu = machine_find_pmu(open_at(scratch), "power");
	ck_assert_int_eq(pmu_kind(pmu), PMU_UNCORE);
	ck_assert(cpus_count(pmu_cpus(pmu)) == 2 && cpus_has(pmu_cpus(pmu), 18));
	ck_assert_uint_eq(pmu_event_names(pmu)->count, 1);
	ck_assert_ptr_null(pmu_find_event(pmu, "energy-pkg.unit"));
	ck_assert_ptr_null(pmu_find_event(pmu, "../cpumask"));
	event = pmu_find_event(pmu, "Energy-Pkg");
	ck_assert_str_eq(event->terms, "event=0x02");
	ck_assert_str_eq(event->unit, "Joules");
	ck_assert(event->scale == 2.5e-10 && event->per_package && !event->snapshot);
}
END_TEST

static struct pmu *offline_core(void)
{
	struct machine *machine;
	struct pmu *pmu;

	machine = machine_new_offline(test_arena, "x86");
	assert_ok(machine_add_pmu(machine, "cpu", PMU_CORE, &pmu, test_diag));
	machine_add_cluster(machine, "AuthenticAMD-25-11-1", pmu);
	ck_assert_str_eq(clusters_of(machine), "AuthenticAMD-25-11-1 cpu 0");
	ck_assert_uint_eq(pmu_type(machine_find_pmu(machine, "software")), 1);
	ck_assert_ptr_null(machine_read(machine, "/proc/cpuinfo"));
	return pmu;
}

START_TEST(a_value_fills_split_bits_from_low_to_high)
{
	uint64_t config[CONFIG_WORDS] = { 0xff03 };
	struct pmu *pmu = offline_core();

	assert_ok(pmu_add_format(pmu, "event", "config:0-7,32-35", test_diag));
	assert_ok(pmu_add_format(pmu, "all", "config3:0-63", test_diag));
	ck_assert(pmu_format_store(pmu_find_format(pmu, "EVENT"), 0x1c0, config));
	ck_assert(!pmu_format_store(pmu_find_format(pmu, "event"), 0x1000, config));
	ck_assert(pmu_format_store(pmu_find_format(pmu, "all"), UINT64_MAX, config));
	ck_assert_uint_eq(config[0], 0x10000ffc0);
	ck_assert_uint_eq(config[3], UINT64_MAX);
}
END_TEST

START_TEST(malformed_formats_are_refused)
{
	static const char *const bad[] = { "",		"config",     "config:",   "config4:0",
					   "config:64", "config:7-0", "config:0,", "config:0-" };
	struct pmu *pmu = offline_core();

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_int_eq(pmu_add_format(pmu, "term", bad[i], test_diag), -EINVAL);
}
END_TEST

START_TEST(pmu_names_match_as_in_perf)
{
	ck_assert(pmu_name_matches("imc", "uncore_imc_10"));
	ck_assert(pmu_name_matches("uncore_imc", "uncore_imc_0"));
	ck_assert(pmu_name_matches("imc_*", "uncore_imc_free_running_0"));
	ck_assert(pmu_name_matches("mrvl_ddr_pmu", "mrvl_ddr_pmu_87e1b0000000"));
	ck_assert(!pmu_name_matches("imc", "uncore_imc_free_running_0"));
	ck_assert(!pmu_name_matches("cpum", "cpum_cf"));
	ck_assert(!pmu_name_matches("cpu", "cpu_core"));
	ck_assert(!pmu_name_matches("imc_1", "uncore_imc_10"));
}
END_TEST

static bool regexec_matches(const char *pattern, const char *text)
{
	regmatch_t match;
	regex_t regex;
	bool matches;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE))
		return false;
	matches = !regexec(&regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
	regfree(&regex);
	return matches;
}

START_TEST(patterns_match_as_regexec_does)
{
	static const char *const parts[] = {
		"a",
		"5",
		"F",
		"-",
		"[a5]",
		"[0-9A-F]",
		"[b-g]",
		"[[:xdigit:]]",
		"[[:digit:]]+",
		"[af]+",
		"[5-]",
		"[^a]",
		"[9-1]",
		"[5-a]",
		"[aF5]{2}",
		"(a|5f)",
		"(|-)",
		"([af]|[5g]5)",
		"(",
		")",
		"|",
		"+",
		"*",
		"?",
		".",
		"[",
		"{2}",
	};
	unsigned short seed[3] = { 1 };
	unsigned matched = 0;

	for (int i = 0; i < 20000; i++) {
		char pattern[64] = "", text[8] = "", *end = pattern;

		for (long left = 1 + nrand48(seed) % 3; left--;)
			end = stpcpy(end, parts[nrand48(seed) % (long)ARRAY_SIZE(parts)]);
		for (long at = nrand48(seed) % 5; at--;)
			text[at] = "aA5fg-"[nrand48(seed) % 6];
		if (pattern_matches(pattern, text) != regexec_matches(pattern, text))
			ck_abort_msg("'%s' on '%s'", pattern, text);
		matched += pattern_matches(pattern, text);
	}
	ck_assert_uint_gt(matched, 500);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, patterns_match_as_regexec_does);
	tcase_add_checked_fixture(tests, make_scratch, remove_scratch);
	tcase_add_loop_test(tests, each_capture_is_identified, 0, ARRAY_SIZE(captures));
	tcase_add_test(tests, the_live_id_is_the_one_that_the_kernel_prints);
	tcase_add_test(tests, intel_hybrid_has_one_id_and_two_clusters);
	tcase_add_test(tests, a_32_bit_kernel_tells_its_clusters_apart_by_cpuinfo);
	tcase_add_test(tests, revisions_differ_and_a_cluster_may_lack_a_pmu);
	tcase_add_test(tests, s390_is_spelt_as_in_perf);
	tcase_add_test(tests, riscv_is_spelt_as_in_perf);
	tcase_add_test(tests, a_sysroot_with_only_a_pmu_works);
	tcase_add_test(tests, what_is_not_a_sysroot_is_refused_by_name);
	tcase_add_test(tests, files_are_read_when_first_needed_and_once);
	tcase_add_test(tests, topology_gives_places_and_literals);
	tcase_add_test(tests, an_uncore_event_has_its_scale_and_unit);
	tcase_add_test(tests, a_value_fills_split_bits_from_low_to_high);
	tcase_add_test(tests, malformed_formats_are_refused);
	tcase_add_test(tests, pmu_names_match_as_in_perf);
}
