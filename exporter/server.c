#include "server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum {
	CLIENT_LIMIT = 128,
	CROWDED_AT = 64, /* from here on, a new client pushes out the one that has waited longest */
	REQUEST_BYTES_LIMIT = 16 * 1024,
};

/* The library's own timeout restarts with every byte, so a trickle could last for ever. */
#define EXCHANGE_LIMIT_NS UINT64_C(10000000000)

struct client {
	int fd; /* NONE for a free entry */
	uint64_t since_ns;
	bool dismissed;
};

struct server {
	struct server_options options;
	struct MHD_Daemon *daemon;
	struct client clients[CLIENT_LIMIT];
	uint64_t now_ns;
	char url[NI_MAXHOST + NI_MAXSERV + 32];
};

static void dismiss(struct client *client)
{
	shutdown(client->fd, SHUT_RDWR);
	client->dismissed = true;
}

static struct client *admit(struct server *server, int fd)
{
	struct client *vacant = NULL, *oldest = NULL;
	size_t present = 0;

	for (struct client *client = server->clients; client < server->clients + CLIENT_LIMIT;
	     client++) {
		if (client->fd == NONE) {
			vacant = client;
		} else if (!client->dismissed) {
			present++;
			oldest = oldest && oldest->since_ns <= client->since_ns ? oldest : client;
		}
	}
	if (present >= CROWDED_AT)
		dismiss(oldest);
	if (vacant)
		*vacant = (struct client){ fd, server->now_ns };
	return vacant;
}

static void track_connection(void *context, struct MHD_Connection *connection, void **client,
			     enum MHD_ConnectionNotificationCode code)
{
	if (code == MHD_CONNECTION_NOTIFY_STARTED)
		*client = admit(context, MHD_get_connection_info(connection,
								 MHD_CONNECTION_INFO_CONNECTION_FD)
						 ->connect_fd);
	else if (*client)
		((struct client *)*client)->fd = NONE;
}

/* Takes over the body. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
			       struct buffer *body)
{
	struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback(
		body->length, body->bytes, heap_free);
	enum MHD_Result result;

	if (!response) {
		buffer_release(body);
		return MHD_NO;
	}
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status)
{
	struct buffer body = { 0 };

	buffer_puts(&body, "pmustat-exporter answers GET /metrics\n");
	return respond(connection, status, &body);
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	struct server *server = context;
	struct client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	struct buffer body = { 0 };

	(void)version, (void)upload;
	if (!text_equal(method, MHD_HTTP_METHOD_GET) && !text_equal(method, MHD_HTTP_METHOD_HEAD))
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED);
	if (!text_equal(url, "/metrics"))
		return refuse(connection, MHD_HTTP_NOT_FOUND);
	/* The first call brings the headers. Answering it would end keep-alive. */
	if (!*request) {
		*request = server;
		return MHD_YES;
	}
	if (*upload_size)
		return MHD_NO;
	if (client)
		client->since_ns = server->now_ns;
	server->options.write_metrics(server->options.context, &body);
	return respond(connection, MHD_HTTP_OK, &body);
}

static int look_up(const char *address, struct addrinfo **found, struct pmustat_diag *diag)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
				  .ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	int brackets = colon && *address == '[' && colon[-1] == ']';
	char host[NI_MAXHOST];
	uint64_t number;

	snprintf(host, sizeof(host), "%.*s", colon ? (int)(colon - address) - 2 * brackets : 0,
		 address + brackets);
	if (!text_to_u64(port, &number) || number > UINT16_MAX ||
	    getaddrinfo(*host && !name_equal(host, "localhost") ? host : "127.0.0.1", port, &hints,
			found))
		return diag_fail(diag, -EINVAL,
				 "give a numeric address and a port: 127.0.0.1:9747, or [::]:9747 "
				 "for every interface",
				 "--listen cannot be '%.100s'", address);
	return 0;
}

static void name_url(struct server *server, int fd)
{
	struct sockaddr_storage bound = { 0 };
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	if (getsockname(fd, (struct sockaddr *)&bound, &size) == 0)
		getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
			    NI_NUMERICHOST | NI_NUMERICSERV);
	snprintf(server->url, sizeof(server->url),
		 bound.ss_family == AF_INET6 ? "http://[%s]:%s/metrics" : "http://%s:%s/metrics",
		 host, port);
}

/* Gives the socket, or -errno. */
static int listen_on(const char *address, struct pmustat_diag *diag)
{
	struct addrinfo *found;
	int fd, error = look_up(address, &found, diag);

	if (error)
		return error;
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN))
		error = errno;
	freeaddrinfo(found);
	if (!error)
		return fd;
	if (fd >= 0)
		close(fd);
	return diag_fail(diag, -error, "choose another with --listen", "cannot listen on %s: %s",
			 address, strerror(error));
}

int server_open(const struct server_options *options, struct server **out,
		struct pmustat_diag *diag)
{
	int fd = listen_on(options->address, diag);
	struct server *server;

	if (fd < 0)
		return fd;
	server = heap_alloc(1, sizeof(*server));
	server->options = *options;
	for (size_t i = 0; i < CLIENT_LIMIT; i++)
		server->clients[i].fd = NONE;
	name_url(server, fd);
	server->daemon = MHD_start_daemon(
		MHD_USE_EPOLL, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)CLIENT_LIMIT,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES_LIMIT,
		MHD_OPTION_NOTIFY_CONNECTION, track_connection, server, MHD_OPTION_END);
	if (!server->daemon) {
		heap_free(server);
		close(fd);
		return diag_fail(diag, -ENOMEM, "check the limits on memory and descriptors",
				 "cannot start the HTTP server");
	}
	*out = server;
	return 0;
}

void server_close(struct server *server)
{
	if (server)
		MHD_stop_daemon(server->daemon);
	heap_free(server);
}

void server_cleanup(struct server **server)
{
	server_close(*server);
}

const char *server_url(const struct server *server)
{
	return server->url;
}

int server_fd(const struct server *server)
{
	return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int server_timeout_ms(const struct server *server, int longest_ms)
{
	MHD_UNSIGNED_LONG_LONG wanted;

	if (MHD_get_timeout(server->daemon, &wanted) == MHD_YES && wanted < (unsigned)longest_ms)
		return (int)wanted;
	return longest_ms;
}

void server_run(struct server *server, uint64_t now_ns)
{
	server->now_ns = now_ns;
	for (struct client *client = server->clients; client < server->clients + CLIENT_LIMIT;
	     client++)
		if (client->fd != NONE && !client->dismissed &&
		    now_ns - client->since_ns > EXCHANGE_LIMIT_NS)
			dismiss(client);
	MHD_run(server->daemon);
}
