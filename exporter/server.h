/* Serves /metrics from the caller's own loop, with a bound on what any client can hold. */
#pragma once

#include "base/buffer.h"
#include "base/diag.h"

struct server;

struct server_options {
	const char *address; /* HOST:PORT, with a numeric host or localhost */
	void (*write_metrics)(void *context, struct buffer *out);
	void *context;
};

int server_open(const struct server_options *options, struct server **out,
		struct pmustat_diag *diag);
void server_close(struct server *server); /* accepts NULL */
void server_cleanup(struct server **server);

const char *server_url(const struct server *server);

/* Call server_run when this is readable, or after server_timeout_ms. */
int server_fd(const struct server *server);
int server_timeout_ms(const struct server *server, int longest_ms);
void server_run(struct server *server, uint64_t now_ns);
