/*
 * loop-family STEP...
 * Takes each step in turn. A number runs that many turns of a loop of two instructions. The others
 * hand the remaining steps on: to a `fork`, a `thread`, an `exec` or a `spawn` of this program.
 * `kill` is SIGKILL, and `avx512` an instruction that Valgrind lacks.
 */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loop.h"

static char *program;

static void *take_steps(void *first)
{
	for (char **step = first; *step; step++) {
		char *word = *step;
		pthread_t thread;
		pid_t child;

		*step = program;
		if (!strcmp(word, "exec")) {
			execvp(program, step);
		} else if (!strcmp(word, "kill")) {
			kill(getpid(), SIGKILL);
		} else if (!strcmp(word, "avx512")) {
#ifdef __x86_64__
			__asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0");
#endif
		} else if (!strcmp(word, "thread")) {
			pthread_create(&thread, NULL, take_steps, step + 1);
			pthread_join(thread, NULL);
			break;
		} else if (!strcmp(word, "spawn")
				   ? !posix_spawnp(&child, program, NULL, NULL, step, environ)
				   : !strcmp(word, "fork") && fork()) {
			wait(NULL);
			break;
		}
		loop(strtoul(word, NULL, 10));
	}
	return NULL;
}

int main(int argc, char **argv)
{
	(void)argc;
	program = argv[0];
	take_steps(argv + 1);
	return 0;
}
