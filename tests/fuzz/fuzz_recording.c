#include "saved_counts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *metric = "frontend_bound,ipc";
	struct reader_options options = { 0 };

	if (size % 5 == 0)
		options.request.metrics = (string_list){ &metric, 1, 1 };
	report_bytes(data, size, &options);
	return 0;
}
