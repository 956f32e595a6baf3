#include "symbols/helper.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "symbols/elf_file.h"

#define HELPER_NAME "pmustat-symbols"

const char *helper_find(struct arena *arena)
{
	char own[PATH_MAX] = "";
	const char *path = NULL;

	if (readlink("/proc/self/exe", own, sizeof(own) - 1) > 0)
		path = file_find_program(arena, arena_printf(arena, "%.*s" HELPER_NAME,
							     (int)(path_base(own) - own), own));
	return path ? path : file_find_program(arena, HELPER_NAME);
}

/* In a session of its own, so that neither Ctrl-C nor the end of a workload concerns it. */
static bool spawn(struct symbols_helper *helper, char *const *words, int socket)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	int error;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawn(&helper->process, words[0], &actions, &attributes, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return !error;
}

static bool start(struct symbols_helper *helper)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	string_list words = { 0 };
	int ends[2];

	vector_push(scratch, &words, helper_find(scratch));
	vector_push(scratch, &words, SYMBOLS_PROTOCOL);
	vector_for_each(folder, &helper->folders)
		vector_push(scratch, &words, *folder);
	vector_push(scratch, &words, NULL);
	if (!words.items[0] || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	helper->answers = fdopen(ends[0], "r");
	if (!helper->answers)
		out_of_memory();
	if (!spawn(helper, (char *const *)words.items, ends[1])) {
		fclose(helper->answers);
		helper->answers = NULL;
	}
	close(ends[1]);
	return helper->answers;
}

void helper_stop(struct symbols_helper *helper)
{
	if (!helper->answers)
		return;
	fclose(helper->answers);
	waitpid(helper->process, NULL, 0);
	helper->answers = NULL;
	helper->opened.count = 0;
}

static bool send_request(const struct symbols_helper *helper, struct symbols_request request,
			 const char *bytes, int fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = { .bytes = { 0 } };
	struct iovec part = { .iov_base = &request, .iov_len = sizeof(request) };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
	int socket = fileno(helper->answers);
	ssize_t sent = 0;

	if (fd != NONE) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	if (sendmsg(socket, &message, MSG_NOSIGNAL) != sizeof(request))
		return false;
	for (size_t done = 0; sent >= 0 && done < request.length; done += (size_t)sent)
		sent = send(socket, bytes + done, request.length - done, MSG_NOSIGNAL);
	return sent >= 0;
}

/* Every process of our word size has the same vDSO as we have. */
static int copy_vdso(void)
{
	const ElfW(Ehdr) *image =
		(const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : NONE;

	if (fd >= 0 &&
	    write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) < 0) {
		close(fd);
		return NONE;
	}
	return fd;
}

/* Only the very file that ran may lend its names. */
static int open_same_file(const struct symbols_helper *helper, struct object *object)
{
	struct elf_file file;
	struct object now;
	int fd;

	if (object->kind == OBJECT_VDSO)
		return helper->is_live ? copy_vdso() : NONE;
	fd = object->held_fd ? elf_file_reopen(object->held_fd, &file)
			     : elf_file_open(object->path, &file);
	if (fd == NONE)
		return NONE;
	now = elf_file_object(object->path, &file);
	if (text_equal(now.build_id, object->build_id) && now.size == object->size &&
	    now.modified_ns == object->modified_ns)
		return fd;
	if (object->naming == NAMING_NOT_TRIED)
		object->naming = NAMING_CHANGED;
	close(fd);
	return NONE;
}

static bool introduce(struct symbols_helper *helper, int index)
{
	CLEANUP(buffer_release) struct buffer texts = { 0 };
	struct object *object = &helper->profile->objects.items[index];
	bool sent;
	int fd;

	if (!helper->answers && !start(helper))
		return false;
	while (helper->opened.count <= (size_t)index)
		vector_push(helper->profile->arena, &helper->opened, false);
	if (helper->opened.items[index])
		return true;
	helper->opened.items[index] = true;
	fd = open_same_file(helper, object);
	buffer_printf(&texts, "%s%c%s%c", object->path, '\0', object->build_id, '\0');
	sent = send_request(helper,
			    (struct symbols_request){ .kind = SYMBOLS_OPEN,
						      .object = (uint32_t)index,
						      .length = (uint32_t)texts.length },
			    texts.bytes, fd);
	if (fd != NONE)
		close(fd);
	return sent;
}

static bool ask(struct symbols_helper *helper, enum symbols_request_kind kind, int object,
		const uint64_t *addresses, size_t count)
{
	const struct symbols_request request = {
		.kind = kind,
		.object = (uint32_t)object,
		.length = (uint32_t)(count * sizeof(*addresses)),
		.by_offset = helper->profile->objects.items[object].by_offset
	};

	return send_request(helper, request, (const char *)addresses, NONE);
}

/* The helper has died of this object. The next question starts another. */
static void blame(struct symbols_helper *helper, int object)
{
	helper->profile->objects.items[object].naming = NAMING_DAMAGED;
	helper_stop(helper);
}

/* The compiler's copies of a function, such as parse.constprop.0, go by its name. */
static void cut_copy_suffix(struct buffer *function)
{
	static const char *const copies[] = { ".constprop.", ".isra.",	   ".part.",
					      ".cold",	     ".lto_priv.", ".llvm." };

	for (size_t i = 0; i < ARRAY_SIZE(copies); i++) {
		const char *name = buffer_text(function), *suffix = strstr(name, copies[i]);

		if (suffix && suffix > name && !isalpha((unsigned char)suffix[strlen(copies[i])]))
			function->length = (size_t)(suffix - name);
	}
}

static const char *read_text(struct symbols_helper *helper, struct buffer *room, bool is_function)
{
	room->length = 0;
	for (int byte; (byte = getc_unlocked(helper->answers)) > 0;)
		buffer_putc(room, (char)byte);
	if (is_function)
		cut_copy_suffix(room);
	return profile_text(helper->profile, buffer_text(room));
}

/* Gives false where the answer breaks off. */
static bool read_places(struct symbols_helper *helper, struct location *location,
			struct buffer *room)
{
	const struct object *object = &helper->profile->objects.items[location->object];
	struct symbols_place head = { .more = true };
	int outer = NONE;

	while (head.more) {
		struct place place = { .inlined_into = outer };

		if (fread(&head, sizeof(head), 1, helper->answers) != 1)
			return false;
		place.line = head.line;
		place.function = read_text(helper, room, true);
		place.defined_in = read_text(helper, room, false);
		place.file = read_text(helper, room, false);
		place.is_unnamed = !*place.function;
		room->length = 0;
		if (place.is_unnamed) {
			buffer_printf(room, head.entry ? "%s+0x%" PRIx64 : "[%s]",
				      object_name(object), head.entry);
			place.function = buffer_text(room);
		}
		outer = profile_place(helper->profile, place);
	}
	location->place = outer;
	return true;
}

void helper_name(struct symbols_helper *helper, int object, const int *locations, size_t count)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	CLEANUP(buffer_release) struct buffer room = { 0 };
	struct profile *profile = helper->profile;
	enum naming *naming = &profile->objects.items[object].naming;
	uint64_t *addresses = arena_array(scratch, uint64_t, count);
	int answer;

	for (size_t i = 0; i < count; i++)
		addresses[i] = profile->locations.items[locations[i]].address;
	if (!introduce(helper, object))
		return;
	answer = ask(helper, SYMBOLS_NAME, object, addresses, count) ? getc(helper->answers) : EOF;
	if (answer == NAMING_MISSING || answer == NAMING_DAMAGED) {
		*naming = *naming == NAMING_NOT_TRIED ? (enum naming)answer : *naming;
		return;
	}
	for (size_t i = 0; answer != EOF && i < count; i++)
		if (!read_places(helper, &profile->locations.items[locations[i]], &room))
			answer = EOF;
	if (answer == EOF)
		blame(helper, object);
	else
		*naming = (enum naming)answer;
}

struct unwind_rule helper_unwind_rule(struct symbols_helper *helper, int location)
{
	const struct location *place = &helper->profile->locations.items[location];
	const struct object *object = &helper->profile->objects.items[place->object];
	struct unwind_rule rule = { 0 };

	if ((object->kind != OBJECT_FILE && object->kind != OBJECT_VDSO) ||
	    object->naming == NAMING_DAMAGED || !introduce(helper, place->object))
		return rule;
	if (ask(helper, SYMBOLS_UNWIND, place->object, &place->address, 1) &&
	    fread(&rule, sizeof(rule), 1, helper->answers) == 1)
		return rule;
	blame(helper, place->object);
	return (struct unwind_rule){ 0 };
}
