#include "source/perf_event/probe.h"
#include "source/perf_event/refusal.h"

static int diagnose_core_type(const struct counting_options *options, const core_type_list *types,
			      int index, struct pmustat_diag *diag)
{
	struct machine *machine = platform_machine(options->platform);
	const struct core_type *type = &types->items[index];
	struct probe probe = { options, ANY_CPU, types->count > 1 ? &type->cpus : NULL };
	struct attempt cycles = { .name = "cycles", .cpu = ANY_CPU, .leader_fd = NONE };
	struct free_counters spare;
	int error;

	if (!type->pmu_name)
		return diag_fail(diag, -ENOENT,
				 "the device tree or ACPI tables must describe one; `sudo dmesg | "
				 "grep -i -e pmu -e perf` may say more",
				 "the kernel has no PMU for the %s cores", type->name);
	cycles.encoding = cycles_encoding(machine, types, index);
	error = attempt_test(options, &cycles);
	if (error == -ENOENT || error == -EOPNOTSUPP)
		return explain_no_pmu(machine, diag);
	if (error)
		return explain_failed_open(machine, &cycles, error, diag);
	if (probe_free_counters(&probe, types, index, &cycles.encoding, &spare) &&
	    spare.held_by_others)
		return explain_held_counters(machine, !spare.several_held, diag);
	return 0;
}

static int check_for_pmu(struct platform *platform, const core_type_list **types,
			 struct pmustat_diag *diag)
{
	int error = platform_core_types(platform, types, diag);

	if (error)
		return error;
	vector_for_each(type, *types)
		if (type->pmu_name)
			return 0;
	return explain_no_pmu(platform_machine(platform), diag);
}

int counting_diagnose(const struct kernel *kernel, struct platform *platform,
		      struct pmustat_diag *diag)
{
	struct counting_options options = { kernel, platform };
	const core_type_list *types;
	int error = test_access(&options, ACCESS_USER_MODE, 0, diag);

	/* No permission would bring a missing PMU back. */
	if (!error)
		error = check_for_pmu(platform, &types, diag);
	if (!error)
		error = test_access(&options, ACCESS_KERNEL_MODE, 0, diag);
	for (size_t i = 0; !error && i < types->count; i++)
		error = diagnose_core_type(&options, types, (int)i, diag);
	return error;
}

int counting_diagnose_capture(struct platform *platform, struct pmustat_diag *diag)
{
	const core_type_list *types;
	int error = check_for_pmu(platform, &types, diag);

	return error ? error : explain_paranoid_level(platform_machine(platform), diag);
}
