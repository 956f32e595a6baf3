#include "catalog/archive.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

#define UNPACK_IT "unpack it yourself, and give the folder"

bool archive_has_magic(const char *start, size_t length)
{
	static const struct {
		size_t offset;
		const char *bytes;
	} signs[] = {
		{ 0, "\x1f\x8b" },	   { 0, "\xfd\x37zXZ" }, { 0, "BZh" },
		{ 0, "\x28\xb5\x2f\xfd" }, { 257, "ustar" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		size_t size = strlen(signs[i].bytes);

		/* Only a tar header has a NUL just before its mark. */
		if (signs[i].offset + size <= length &&
		    memcmp(start + signs[i].offset, signs[i].bytes, size) == 0 &&
		    (!signs[i].offset || !start[signs[i].offset - 1]))
			return true;
	}
	return false;
}

static const int stop_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU };

static void hold_stop_signals(sigset_t *old_mask)
{
	struct sigaction action;
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (!sigaction(stop_signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&signals, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, old_mask);
}

static bool stop_is_pending(const sigset_t *old_mask)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (sigismember(&pending, stop_signals[i]) &&
		    !sigismember(old_mask, stop_signals[i]))
			return true;
	return false;
}

/* It polls, since a library may take neither SIGCHLD nor the pending signal from its program. */
static int wait_for_tar(pid_t child, const sigset_t *old_mask)
{
	static const struct timespec pause = { .tv_nsec = 5000000 };
	pid_t ended;
	int status;

	while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
		if (stop_is_pending(old_mask))
			kill(child, SIGKILL);
		nanosleep(&pause, NULL);
	}
	return ended < 0 ? -errno : status;
}

/* Gives tar's wait status, or -errno. */
static int run_tar(const char *archive, const char *folder, const char *log, const sigset_t *mask)
{
	/* One pattern for .json and .csv, since tar fails on each that matches nothing. */
	const char *arguments[] = { "tar",	   "--extract",	      "--force-local",
				    "--file",	   archive,	      "--directory",
				    folder,	   "--no-same-owner", "--no-same-permissions",
				    "--wildcards", "*.[jc]s[ov]*",    NULL };
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);
	posix_spawnattr_t attributes;
	pid_t child;

	if (error)
		return -error;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log,
						 O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (!error)
		error = posix_spawnp(&child, "tar", &actions, &attributes, (char *const *)arguments,
				     environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error ? -error : wait_for_tar(child, mask);
}

static const char *below_wrappers(struct arena *arena, const char *folder)
{
	string_list names;
	struct stat status;

	while (file_list(arena, folder, &names) == 0 && names.count == 1) {
		const char *inner = arena_printf(arena, "%s/%s", folder, names.items[0]);

		if (lstat(inner, &status) || !S_ISDIR(status.st_mode))
			break;
		folder = inner;
	}
	return folder;
}

int archive_unpack(struct arena *arena, const char *path, struct unpacked *out,
		   struct pmustat_diag *diag)
{
	const char *scratch, *log, *complaint = "";
	int status;

	hold_stop_signals(&out->old_mask);
	status = file_make_scratch(arena, &scratch);
	if (status) {
		sigprocmask(SIG_SETMASK, &out->old_mask, NULL);
		return diag_fail(diag, status, "set TMPDIR to a folder that you can write to",
				 "cannot make %s: %s", scratch, strerror(-status));
	}
	out->scratch = scratch;
	log = arena_printf(arena, "%s/.tar-messages", scratch);
	status = run_tar(path, scratch, log, &out->old_mask);
	if (status < 0)
		return diag_fail(diag, status, "install GNU tar, or " UNPACK_IT,
				 "cannot run tar: %s", strerror(-status));
	if (status) {
		file_read_attribute(arena, log, &complaint);
		return diag_fail(diag, -EIO,
				 "check that it is whole, holds JSON files and fits in TMPDIR; "
				 "or " UNPACK_IT,
				 "cannot unpack %s: %.*s", path, (int)strcspn(complaint, "\n"),
				 complaint);
	}
	out->folder = below_wrappers(arena, scratch);
	return 0;
}

void archive_remove(struct unpacked *unpacked)
{
	if (!unpacked->scratch)
		return;
	file_remove_tree(unpacked->scratch);
	sigprocmask(SIG_SETMASK, &unpacked->old_mask, NULL);
}
