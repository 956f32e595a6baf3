/* pmustat-symbols: answers pmustat's questions about ELF files. See lib/symbols/protocol.h. */
#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#undef ARRAY_SIZE /* libiberty has its own */
#include "module.h"

enum {
	/* A damaged file can send libdw round in circles. Past this, SIGALRM ends us. */
	ANSWER_SECONDS = 60
};

struct server {
	struct arena *arena;
	VECTOR(struct module *) modules;
};

static void put_text(const char *text)
{
	fputs(text ? text : "", stdout);
	putchar('\0');
}

/* Without its parameters, or Rust's hash: the table has no room for them. */
static void put_function(const char *symbol)
{
	char *readable = symbol ? cplus_demangle(symbol, DMGL_AUTO) : NULL;

	put_text(readable ? readable : symbol);
	free(readable);
}

static void name_address(struct module *module, uint64_t address)
{
	struct source_place places[INLINING_LIMIT];
	size_t count = source_places(module, address, places);
	const char *symbol = symbol_at(module, address);

	if (!count)
		places[count++] = (struct source_place){ 0 };
	if (symbol)
		places[0].function = symbol;
	for (size_t i = 0; i < count; i++) {
		struct symbols_place place = { .line = places[i].line, .more = i + 1 < count };

		if (!places[i].function)
			place.entry = function_start(module, address);
		fwrite(&place, sizeof(place), 1, stdout);
		put_function(places[i].function);
		put_text(places[i].defined_in);
		put_text(places[i].file);
	}
}

static uint64_t address_in(const struct module *module, const struct symbols_request *request,
			   const char *bytes)
{
	uint64_t address;

	memcpy(&address, bytes, sizeof(address));
	return request->by_offset ? module_address_of(module, address) : address;
}

static void answer_names(struct module *module, const struct symbols_request *request,
			 const char *bytes)
{
	if (!module_load(module)) {
		putchar(module->naming);
		return;
	}
	putchar(dwfl_module_getdwarf(module->dwfl, &(Dwarf_Addr){ 0 }) ? NAMING_LINES
		: has_full_symbols(module)			       ? NAMING_FUNCTIONS
								       : NAMING_STRIPPED);
	for (size_t at = 0; at + sizeof(uint64_t) <= request->length; at += sizeof(uint64_t)) {
		if (at % 4096 == 0)
			alarm(ANSWER_SECONDS);
		name_address(module, address_in(module, request, bytes + at));
	}
}

static void answer(struct server *server, const struct symbols_request *request, const char *bytes,
		   int fd)
{
	struct unwind_rule rule = { 0 };
	struct module *module;

	while (server->modules.count <= request->object)
		vector_push(server->arena, &server->modules,
			    arena_array(server->arena, struct module, 1));
	module = server->modules.items[request->object];
	if (request->kind == SYMBOLS_OPEN) {
		*module = (struct module){
			.arena = server->arena,
			.path = arena_strdup(server->arena, bytes),
			.build_id = arena_strdup(server->arena, bytes + strlen(bytes) + 1),
			.fd = fd,
		};
	} else if (request->kind == SYMBOLS_NAME) {
		answer_names(module, request, bytes);
	} else {
		if (module_load(module))
			rule = unwind_rule_at(module, address_in(module, request, bytes));
		fwrite(&rule, sizeof(rule), 1, stdout);
	}
}

static bool receive_request(struct symbols_request *request, int *fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control;
	struct iovec part = { .iov_base = request, .iov_len = sizeof(*request) };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	if (recvmsg(STDIN_FILENO, &message, MSG_WAITALL) != sizeof(*request))
		return false;
	*fd = NONE;
	if (CMSG_FIRSTHDR(&message))
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return true;
}

int main(int argc, char **argv)
{
	static struct server server;
	struct symbols_request request;
	int fd;

	if (argc < 2 || strcmp(argv[1], SYMBOLS_PROTOCOL) != 0) {
		fputs("pmustat-symbols finds the names of functions for the pmustat of its own "
		      "version, which starts it.\nTry: pmustat profile -- COMMAND\n",
		      stderr);
		return 2;
	}
	/* libdwfl would tell those servers which programs are being profiled. */
	unsetenv("DEBUGINFOD_URLS");
	elf_version(EV_CURRENT);
	folders_set(argv + 2);
	server.arena = arena_new();
	while (receive_request(&request, &fd)) {
		char *bytes = heap_alloc((size_t)request.length + sizeof(uint64_t), 1);

		if (recv(STDIN_FILENO, bytes, request.length, MSG_WAITALL) ==
		    (ssize_t)request.length) {
			alarm(ANSWER_SECONDS);
			answer(&server, &request, bytes, fd);
			alarm(0);
		}
		heap_free(bytes);
		if (fflush(stdout))
			return 1;
	}
	return 0;
}
