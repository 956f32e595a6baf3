#include "base/output_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
	INPUT_DEPTH_LIMIT = 8, /* a catalogue and a captured /sys are both shallower */
};

static bool same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool folder_holds(int parent, const char *path, const char *extensions, int depth,
			 const struct stat *wanted)
{
	int fd =
		openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | (depth ? O_NOFOLLOW : 0));
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	bool found = false;

	for (struct dirent *entry; folder && !found && (entry = readdir(folder));) {
		const char *name = entry->d_name, *dot = strrchr(name, '.');
		struct stat status;

		if (name[0] == '.' || fstatat(fd, name, &status, 0))
			continue;
		if (S_ISDIR(status.st_mode))
			found = depth < INPUT_DEPTH_LIMIT &&
				folder_holds(fd, name, extensions, depth + 1, wanted);
		else
			found = same_file(&status, wanted) &&
				(!*extensions || (dot && name_in_list(dot, extensions, ';')));
	}
	if (folder)
		closedir(folder);
	return found;
}

static bool input_is(const struct input_file *input, const struct stat *wanted)
{
	struct stat status;

	if (input->path ? stat(input->path, &status) : fstat(STDIN_FILENO, &status))
		return false;
	if (S_ISDIR(status.st_mode) && input->path && input->extensions)
		return folder_holds(AT_FDCWD, input->path, input->extensions, 0, wanted);
	return same_file(&status, wanted);
}

static int check_inputs(const struct output_file *file, const struct stat *old,
			struct pmustat_diag *diag)
{
	if (!S_ISREG(old->st_mode) || !old->st_size)
		return 0;
	vector_for_each(input, &file->options.inputs)
		if (input_is(input, old))
			return diag_fail(
				diag, -EINVAL, "write to another file; nothing has changed",
				"cannot write to %.1024s: it is %s", file->name, input->role);
	return 0;
}

static int check_signature(const struct output_file *file, struct pmustat_diag *diag)
{
	const struct output_options *options = &file->options;
	char start[64];
	int fd = open(options->path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, start, strnlen(options->signature, sizeof(start)));

	if (fd >= 0)
		close(fd);
	if (length >= 0 && memcmp(start, options->signature, (size_t)length) == 0)
		return 0;
	diag_set(diag, NULL, "%s will not %s %.1024s, which is not %s", options->option,
		 options->append ? "add to" : "replace", file->name, options->kind);
	diag_remedy(diag,
		    "%s takes the name of the file to write: give a new name, or remove this file",
		    options->option);
	return -EEXIST;
}

int output_file_fail(const struct output_file *file, int error, struct pmustat_diag *diag)
{
	bool no_room = error == -ENOSPC || error == -EDQUOT || error == -EFBIG;

	diag_set(diag, NULL, "cannot write to %.1024s: %s", file->name, strerror(-error));
	if (error != -EPIPE)
		diag_remedy(diag, "%s, or write elsewhere%s",
			    no_room ? "make room" : "check the folder and the permissions",
			    file->is_pending ? "; nothing has changed" : "");
	return error;
}

/* Opening such a path afresh would start at offset 0, and lose what a shell's >> keeps. */
static int inherited_descriptor(const char *path, const struct stat *named)
{
	static const char *const folders[] = { "/dev/fd/", "/proc/self/fd/" };
	struct stat status;
	uint64_t number;

	if (!S_ISREG(named->st_mode) && !S_ISSOCK(named->st_mode))
		return NONE;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (text_starts_with(path, folders[i]) &&
		    text_to_u64(path + strlen(folders[i]), &number) && number <= INT_MAX)
			return (int)number;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &status) && same_file(&status, named))
			return fd;
	return NONE;
}

static int open_descriptor(struct output_file *file, int fd, struct pmustat_diag *diag)
{
	struct stat status;

	file->fd = fd;
	if (file->options.append)
		fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_APPEND);
	if (!file->options.path && fd > STDERR_FILENO)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return file->options.inputs.count && !fstat(fd, &status) ? check_inputs(file, &status, diag)
								 : 0;
}

static mode_t creation_mode(const struct output_file *file)
{
	return file->options.private ? 0600 : 0666;
}

/* False only where another writer holds the lock: some file systems have no locks at all. */
static bool take_lock(int fd)
{
	struct flock whole = { .l_type = F_WRLCK, .l_whence = SEEK_SET };

	return !fcntl(fd, F_OFD_SETLK, &whole) || (errno != EAGAIN && errno != EACCES);
}

/* Gives the file's own name. */
static const char *split_target(const struct output_file *file, char folder[PATH_MAX])
{
	const char *slash = strrchr(file->target, '/');

	snprintf(folder, PATH_MAX, "%.*s", slash ? (int)(slash + 1 - file->target) : 1,
		 slash ? file->target : ".");
	return slash ? slash + 1 : file->target;
}

/* The kernel follows the links, and checks the permissions, as it does for a shell's >. */
static int open_old(struct output_file *file, bool exists, struct pmustat_diag *diag)
{
	const struct output_options *options = &file->options;

	file->old_fd = open(options->path, O_WRONLY | O_CREAT | O_CLOEXEC, creation_mode(file));
	if (file->old_fd < 0 || !realpath(options->path, file->target))
		return output_file_fail(file, -errno, diag);
	if (options->exclusive && !take_lock(file->old_fd))
		return diag_fail(diag, -EBUSY, "give each its own name; %p in it is the process id",
				 "another pmustat is writing to %.1024s", file->name);
	file->is_placeholder = !exists;
	return 0;
}

static int open_ordinary(struct output_file *file, const struct stat *old,
			 struct pmustat_diag *diag)
{
	const struct output_options *options = &file->options;
	char folder[PATH_MAX];
	struct stat link;
	int error = old ? check_inputs(file, old, diag) : 0;

	if (!error && old && old->st_size && options->signature)
		error = check_signature(file, diag);
	if (error)
		return error;
	file->is_pending = true;
	snprintf(file->target, sizeof(file->target), "%s", options->path);
	if (options->exclusive || options->followed || !lstat(options->path, &link))
		error = open_old(file, old, diag);
	else if (errno != ENOENT)
		error = output_file_fail(file, -errno, diag);
	if (error)
		return error;
	if (!*split_target(file, folder))
		return output_file_fail(file, -ENOENT, diag);
	if (file->old_fd == NONE && access(folder, W_OK | X_OK))
		return output_file_fail(file, -errno, diag);
	/* Memory serves where the folder is read-only, or on a file system such as NFS. */
	file->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (file->fd < 0)
		file->fd = memfd_create("pmustat-output", MFD_CLOEXEC);
	return file->fd < 0 ? output_file_fail(file, -errno, diag) : 0;
}

static const char *name_descriptor(struct output_file *file, int fd)
{
	if (fd == STDOUT_FILENO || fd == STDERR_FILENO)
		return fd == STDOUT_FILENO ? "standard output" : "standard error";
	snprintf(file->label, sizeof(file->label), "descriptor %d", fd);
	return file->label;
}

int output_file_open(struct output_file *file, const struct output_options *options,
		     struct pmustat_diag *diag)
{
	struct stat old;
	bool exists;
	int inherited;

	*file = (struct output_file){
		.fd = NONE, .name = options->path, .options = *options, .old_fd = NONE
	};
	if (!options->path) {
		file->name = name_descriptor(file, options->fd);
		return open_descriptor(file, options->fd, diag);
	}
	exists = stat(options->path, &old) == 0;
	inherited = exists ? inherited_descriptor(options->path, &old) : NONE;
	if (options->atomic && exists && (inherited != NONE || !S_ISREG(old.st_mode)))
		return diag_fail(diag, -EINVAL, "name an ordinary file",
				 "cannot replace %.1024s: it is a folder, a device or a stream",
				 file->name);
	if (inherited != NONE)
		return open_descriptor(file, inherited, diag);
	file->owns_fd = true;
	if (!exists || S_ISREG(old.st_mode))
		return open_ordinary(file, exists ? &old : NULL, diag);
	file->fd = open(options->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	return file->fd < 0 ? output_file_fail(file, -errno, diag) : 0;
}

static int copy_pending(const struct output_file *file, int to)
{
	char block[1 << 14];

	for (off_t offset = 0;;) {
		ssize_t length = pread(file->fd, block, sizeof(block), offset);
		int error = length < 0 ? -errno : write_all(to, block, (size_t)length);

		if (error || !length)
			return error;
		offset += length;
	}
}

/* Makes `fd` the output, under the descriptor number that the caller already has. */
static int take_over(struct output_file *file, int fd, int error)
{
	if (!error && dup3(fd, file->fd, O_CLOEXEC) < 0)
		error = -errno;
	close(fd);
	return error;
}

static int publish_by_append(struct output_file *file)
{
	int fd =
		open(file->target,
		     (file->options.signature ? O_RDWR : O_WRONLY) | O_APPEND | O_CREAT | O_CLOEXEC,
		     creation_mode(file));
	off_t end = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	char last = '\n';
	int error = 0;

	if (fd < 0)
		return -errno;
	/* A writer that was killed may have left half a line. */
	if (file->options.signature && end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n')
		error = write_all(fd, "\n", 1);
	if (!error)
		error = copy_pending(file, fd);
	if (error && end >= 0 && ftruncate(fd, end))
		file->is_pending = false;
	return take_over(file, fd, error);
}

static int publish_in_place(struct output_file *file, off_t size)
{
	int fd = open(file->target, O_WRONLY | O_CREAT | O_CLOEXEC, creation_mode(file));

	if (fd < 0)
		return -errno;
	/* This finds a full disk while the old contents are still there. */
	if (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) && (errno == ENOSPC || errno == EDQUOT))
		return take_over(file, fd, -errno);
	if (file->options.private)
		fchmod(fd, creation_mode(file));
	if (ftruncate(fd, 0))
		return take_over(file, fd, -errno);
	file->is_pending = false;
	return take_over(file, fd, copy_pending(file, fd));
}

static int fill_replacement(const struct output_file *file, int fd, const struct stat *old)
{
	int error;

	if (old && fchown(fd, old->st_uid, old->st_gid) && !file->options.atomic)
		return -errno;
	if (old && !file->options.private)
		fchmod(fd, old->st_mode & 0777);
	if (file->options.exclusive)
		take_lock(fd);
	error = copy_pending(file, fd);
	/* A network file system tells of a full disk when any descriptor is closed. */
	if (!error && (file->options.atomic ? fsync(fd) : close(dup(fd))))
		error = -errno;
	return error;
}

static int publish_by_rename(struct output_file *file, const struct stat *old)
{
	char path[PATH_MAX], scratch[NAME_MAX + 1];
	const char *name = split_target(file, path);
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fd, error;

	if (folder < 0)
		return -errno;
	/* Whoever holds the lock has number 0, and so clears away what a killed writer left. */
	snprintf(scratch, sizeof(scratch), ".%.220s.pmustat-%d", name,
		 flock(folder, LOCK_EX | LOCK_NB) ? (int)gettid() : 0);
	unlinkat(folder, scratch, 0);
	fd = openat(folder, scratch, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    old ? 0600 : creation_mode(file));
	error = fd < 0 ? -errno : fill_replacement(file, fd, old);
	if (!error && renameat(folder, scratch, folder, name))
		error = -errno;
	if (error)
		unlinkat(folder, scratch, 0);
	else if (file->options.atomic)
		fsync(folder);
	close(folder);
	return fd < 0 ? error : take_over(file, fd, error);
}

static int publish(struct output_file *file, off_t size)
{
	const struct output_options *options = &file->options;
	struct stat old;
	bool exists = stat(file->target, &old) == 0;
	int error;

	if (options->append)
		return publish_by_append(file);
	/* A new inode would part the file from its other names, and from whoever follows it. */
	if (!options->atomic &&
	    (options->followed || (exists && (old.st_nlink > 1 || !S_ISREG(old.st_mode)))))
		return publish_in_place(file, size);
	error = publish_by_rename(file, exists ? &old : NULL);
	/* The folder is not ours, or the file is another user's or a mount point. */
	if (!options->atomic && (error == -EACCES || error == -EPERM || error == -EROFS ||
				 error == -EBUSY || error == -EINVAL))
		return publish_in_place(file, size);
	return error;
}

static int publish_pending(struct output_file *file, bool even_if_empty, struct pmustat_diag *diag)
{
	off_t size = file->is_pending ? lseek(file->fd, 0, SEEK_END) : 0;
	sigset_t all, before;
	int error;

	if (!file->is_pending || (!size && !even_if_empty))
		return 0;
	/* Ctrl-C must not leave half a file, or the scratch file. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	error = publish(file, size);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (error)
		return output_file_fail(file, error, diag);
	file->is_pending = file->is_placeholder = false;
	return 0;
}

int output_file_publish(struct output_file *file, struct pmustat_diag *diag)
{
	return publish_pending(file, false, diag);
}

int output_file_finish(struct output_file *file, struct pmustat_diag *diag)
{
	int error = publish_pending(file, true, diag);

	if (error || !file->owns_fd)
		return error;
	error = close(file->fd) && errno != EINTR ? -errno : 0;
	file->fd = NONE;
	return error ? output_file_fail(file, error, diag) : 0;
}

void output_file_close(struct output_file *file)
{
	struct stat status;

	if (!file->owns_fd)
		return;
	if (file->is_placeholder && !stat(file->target, &status) && !status.st_size)
		unlink(file->target);
	if (file->fd >= 0)
		close(file->fd);
	if (file->old_fd >= 0)
		close(file->old_fd);
	file->owns_fd = false;
}

bool output_file_is(const struct output_file *file, const char *path)
{
	struct stat named, ours;

	if (stat(path, &named) || !S_ISREG(named.st_mode))
		return false;
	return !(file->is_pending ? stat(file->target, &ours) : fstat(file->fd, &ours)) &&
	       same_file(&named, &ours);
}

int output_file_save(const struct output_options *options, const void *bytes, size_t size,
		     struct pmustat_diag *diag)
{
	CLEANUP(output_file_close) struct output_file file = { 0 };
	int error = output_file_open(&file, options, diag);

	if (error)
		return error;
	error = write_all(file.fd, bytes, size);
	return error ? output_file_fail(&file, error, diag) : output_file_finish(&file, diag);
}
