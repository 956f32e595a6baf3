/*
 * known-work N
 * Takes N page faults, calls getppid N times, and writes N times to 0x10000000.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WATCHED_ADDRESS ((void *)0x10000000)

int main(int argc, char **argv)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), count, size;
	int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
	volatile int *watched;
	char *pages;

	if (argc != 2)
		errx(2, "usage: known-work N");
	count = strtoul(argv[1], NULL, 10);
	size = (count + 1) * page;
	watched = mmap(WATCHED_ADDRESS, page, access, flags | MAP_FIXED_NOREPLACE | MAP_POPULATE,
		       -1, 0);
	pages = mmap(NULL, size, access, flags, -1, 0);
	if (watched != WATCHED_ADDRESS || pages == MAP_FAILED)
		err(2, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++) {
		((volatile char *)pages)[i * page] = 1;
		syscall(SYS_getppid);
		*watched = 1;
	}
	return 0;
}
