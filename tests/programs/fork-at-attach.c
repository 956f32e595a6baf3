/*
 * fork-at-attach CHILDREN PAGES COMMAND...
 * Runs COMMAND -p with its own id, and forks while that opens its events. Each child touches the
 * pages long after the attach.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MOST_WORDS = 64,
	EVENT_FD = 29, /* past all that is open before the attach */
};

static void touch_pages(size_t pages)
{
	size_t size = (size_t)sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, pages * size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * size] = 1;
}

int main(int argc, char **argv)
{
	char *words[MOST_WORDS] = { 0 }, own_id[16], probe[64], byte;
	long children;
	int gate[2];
	pid_t counter;

	if (argc < 4 || argc > MOST_WORDS || pipe2(gate, O_CLOEXEC))
		errx(2, "usage: fork-at-attach CHILDREN PAGES COMMAND...");
	children = strtol(argv[1], NULL, 10);
	memcpy(words, argv + 3, (size_t)(argc - 3) * sizeof(*words));
	snprintf(own_id, sizeof(own_id), "-p%d", (int)getpid());
	words[argc - 3] = own_id;
	counter = fork();
	if (!counter) {
		execvp(words[0], words);
		err(127, "%s", words[0]);
	}
	snprintf(probe, sizeof(probe), "/proc/%d/fd/%d", (int)counter, EVENT_FD);
	while (access(probe, F_OK))
		if (waitpid(counter, NULL, WNOHANG))
			errx(1, "the command ended before it attached");
	for (long i = 0; i < children; i++) {
		if (fork())
			continue;
		close(gate[1]);
		if (read(gate[0], &byte, 1) == 0)
			touch_pages(strtoul(argv[2], NULL, 10));
		_exit(0);
	}
	sleep(1);
	close(gate[1]);
	while (children--)
		wait(NULL);
	return 0;
}
