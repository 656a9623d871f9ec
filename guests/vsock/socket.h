/* Stream sockets over a virtio-vsock device (virtio 1.2, section 5.10), for bare metal and for one
 * FreeRTOS task. Nothing here blocks or allocates: the caller owns each structure and buffer, and
 * calls vsock_poll() to make progress. docs/guides/broker.md has an example. */
#pragma once

#include <stddef.h>

#include "vsock/pool.h"

#define VSOCK_CLOSE_SECONDS 8 /* the same as on Linux */

enum vsock_state {
    VSOCK_CLOSED,
    VSOCK_RESETTING, /* closed as soon as its reset packet has a descriptor */
    VSOCK_LISTENING,
    VSOCK_CONNECTING,
    VSOCK_CONNECTED,
    VSOCK_CLOSING,
};

/* A socket. The caller may read the first four fields. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by use. */
struct vsock_socket {
    enum vsock_state state;
    uint32_t in_flight;  /* packets that the device still holds */
    uint64_t received;   /* the bytes received so far */
    uint64_t arrived_at; /* timer_now() in the interrupt that brought the last of them */

    struct vsock *vsock;
    struct vsock_socket *next;
    uint32_t port;
    uint32_t peer_cid;
    uint32_t peer_port;
    uint32_t pending_ops;   /* a mask of the operations that wait for a free descriptor */
    uint32_t peer_shutdown; /* the peer's shutdown flags so far */

    uint8_t *space;
    uint32_t space_size;
    struct pool_list unread; /* holds the unread data if `space` is null */
    uint32_t read_of_first;
    uint64_t consumed;
    uint32_t consumed_reported;
    uint32_t sent;
    uint32_t peer_space;
    uint32_t peer_consumed;
    uint64_t closes_by;
};

struct vsock {
    struct virtqueue receive, transmit, events;
    struct virtio virtio;
    uint32_t cid;
    uint32_t next_port;
    struct vsock_socket *sockets;
    volatile bool has_failed; /* the device needs a reset */

    struct pool pool;
    struct pool_buffer first_buffers[VSOCK_PACKETS];
    struct vsock_header outgoing[VSOCK_PACKETS];
    struct vsock_socket *senders[VSOCK_PACKETS];
    uint8_t free[VSOCK_PACKETS];
    unsigned free_count;
    uint32_t event;
};

/* Finds and starts the device. `buffers` is VSOCK_PACKETS times `buffer_size` bytes. Returns what
 * is wrong, or null. */
const char *vsock_start(struct vsock *vsock, struct pci_bus bus, void *buffers,
                        uint32_t buffer_size);

/* Adds spare buffers, for the packets that arrive before the program has read the earlier ones.
 * `payloads` is `count` times the `buffer_size` given to vsock_start(). */
void vsock_add_buffers(struct vsock *vsock, struct pool_buffer *buffers, void *payloads,
                       unsigned count);

/* The device's interrupt handler. With no interrupt, call it before vsock_poll(). */
void vsock_interrupt(struct vsock *vsock);

/* Handles one received packet, and the packets that the device has finished sending. Returns false
 * if there was nothing to do. A packet for no socket gets a reset, unless its sender has several of
 * those outstanding. */
bool vsock_poll(struct vsock *vsock);

/* These open a socket. `space` holds what has arrived and is unread; the peer never sends more. It
 * may be empty. If it is null, `size` bytes may wait in the buffers that they came in, with no
 * copy; consume them all before the socket is used again.
 * A listening socket itself becomes the first connection to its port. */
void vsock_listen(struct vsock *vsock, struct vsock_socket *socket, uint32_t port, void *space,
                  uint32_t size);
void vsock_connect(struct vsock *vsock, struct vsock_socket *socket, uint32_t cid, uint32_t port,
                   void *space, uint32_t size);

/* Returns how much vsock_send() would take now. A peer gives credit back for half of its space at a
 * time, so never wait for more room than that half. */
uint32_t vsock_room(const struct vsock_socket *socket);

/* Sends one packet, and returns its length. There is no copy: `data` is the device's while the
 * packet is in flight, and a socket's packets finish in order. */
uint32_t vsock_send(struct vsock_socket *socket, const void *data, uint32_t length);

/* These return how many bytes there were. What vsock_peek() shows stays until it is consumed. */
uint32_t vsock_receive(struct vsock_socket *socket, void *data, uint32_t most);
uint32_t vsock_peek(const struct vsock_socket *socket, const void **data);
void vsock_consume(struct vsock_socket *socket, uint32_t length);

/* Closes a socket. The caller may reuse it and its space once it is closed with nothing in flight.
 * If the peer has not answered in VSOCK_CLOSE_SECONDS, the next vsock_poll() resets it. */
void vsock_close(struct vsock_socket *socket);
