#include "stream/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	SPOOL_BYTES = 1 << 20
};

static void fail(struct sink *sink, int error)
{
	sink->error = error;
	sink->name = "a temporary file in TMPDIR, which holds a part of the report";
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

void spool_spill(struct spool *spool, struct sink *sink)
{
	int error;

	if (spool->text.length < SPOOL_BYTES)
		return;
	error = spool->has_file ? 0 : open_file(spool);
	if (!error)
		error = buffer_flush(&spool->text, spool->fd);
	spool->text.length = 0;
	if (error)
		fail(sink, error);
}

static void close_file(struct spool *spool)
{
	if (spool->has_file)
		close(spool->fd);
	spool->has_file = false;
}

void spool_replay(struct spool *spool, struct sink *sink)
{
	for (off_t offset = 0; spool->has_file && !sink_flush(sink, NULL);) {
		ssize_t length;

		buffer_grow(&sink->text, SPOOL_BYTES);
		length = pread(spool->fd, sink->text.bytes, SPOOL_BYTES, offset);
		if (length < 0)
			fail(sink, -errno);
		if (length <= 0)
			break;
		sink->text.length = (size_t)length;
		offset += length;
	}
	close_file(spool);
	buffer_append(&sink->text, buffer_text(&spool->text), spool->text.length);
	spool->text.length = 0;
}

void spool_release(struct spool *spool)
{
	buffer_release(&spool->text);
	close_file(spool);
}
