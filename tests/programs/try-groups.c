/* Prints the driver's verdict on each line of raw codes ("0x2,0x1e") in a file, as a group. */
#include <ctype.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MEMBER_LIMIT = 16
};

static int is_accepted(char *codes)
{
	int fds[MEMBER_LIMIT], count = 0, accepted = 1;

	for (; accepted && count != MEMBER_LIMIT && isdigit(*codes); codes += *codes == ',') {
		struct perf_event_attr attr = { .type = PERF_TYPE_RAW,
						.size = sizeof(attr),
						.config = strtoull(codes, &codes, 16),
						.disabled = !count };

		fds[count] =
			(int)syscall(SYS_perf_event_open, &attr, 0, -1, count ? fds[0] : -1, 0);
		accepted = fds[count] >= 0;
		count += accepted;
	}
	while (count)
		close(fds[--count]);
	return accepted;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	char line[512];

	if (!file)
		return 2;
	while (fgets(line, sizeof(line), file))
		printf("%s\t%s", is_accepted(line) ? "accepted" : "rejected", line);
	return fclose(file) != 0;
}
