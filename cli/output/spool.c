#include "output/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	SPOOL_BYTES = 1 << 20
};

static int spool_failure(int error, struct pmustat_diag *diag)
{
	return diag_fail(diag, error, "set TMPDIR to a folder with room, or use --format jsonl",
			 "cannot keep part of the report in a temporary file: %s",
			 strerror(-error));
}

static int open_file(struct spool *spool)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/pmustat-XXXXXX", folder && *folder ? folder : P_tmpdir);
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		return -errno;
	unlink(path);
	spool->has_file = true;
	return 0;
}

int spool_spill(struct spool *spool, struct pmustat_diag *diag)
{
	int error;

	if (spool->text.length < SPOOL_BYTES)
		return 0;
	error = spool->has_file ? 0 : open_file(spool);
	if (!error)
		error = buffer_flush(&spool->text, spool->fd);
	return error ? spool_failure(error, diag) : 0;
}

int spool_replay(struct spool *spool, struct view *view, struct pmustat_diag *diag)
{
	for (off_t offset = 0; spool->has_file;) {
		int error = view_flush(view, diag);
		ssize_t length;

		if (error)
			return error;
		buffer_grow(&view->out, SPOOL_BYTES);
		length = pread(spool->fd, view->out.bytes, SPOOL_BYTES, offset);
		if (length < 0)
			return spool_failure(-errno, diag);
		if (!length)
			break;
		view->out.length = (size_t)length;
		offset += length;
	}
	buffer_append(&view->out, buffer_text(&spool->text), spool->text.length);
	return 0;
}

void spool_release(struct spool *spool)
{
	buffer_release(&spool->text);
	if (spool->has_file)
		close(spool->fd);
}
