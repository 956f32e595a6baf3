#include "saved_counts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *const machines[] = { NULL, NULL, NULL, "cortex-a53+cortex-a57", "alderlake" };
	const struct reader_options options = { { machines[size % ARRAY_SIZE(machines)] },
						.advise = size % 4 == 0 };

	report_bytes(data, size, &options);
	return 0;
}
