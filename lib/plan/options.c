#include "base/text.h"
#include "plan/plan.h"

void plan_options_from_machine(struct machine *machine, struct plan_options *options)
{
	long watchdog = 0;
	double smt = 0;

	options->watchdog = options->smt = false;
	/* Elsewhere the sysctl can read 1 for a detector that uses no counter. */
	if (machine_is_offline(machine) || !text_equal(machine_arch(machine), "x86"))
		return;
	options->watchdog =
		machine_read_long(machine, "/proc/sys/kernel/nmi_watchdog", &watchdog) && watchdog;
	options->smt = machine_literal(machine, "smt_on", &smt) == 0 && smt != 0;
}
