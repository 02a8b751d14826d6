/* The launcher's side of protocol/wire.h. A reply is gathered without the heap, so that a signal
 * handler can send one. */
#ifndef BCRESOLVE_LAUNCHER_WIRE_H
#define BCRESOLVE_LAUNCHER_WIRE_H

#include <stddef.h>
#include <stdint.h>

struct bytes {
  char *data;
  size_t size;
};

/* Waits for the one request, and gives its kind. */
uint64_t receive_request(void);
uint64_t take_number(void);
/* A copy that is well aligned, with a null byte after it. It is never freed. */
struct bytes take_bytes(void);
/* The same for what the host holds by a pointer. */
struct bytes take_shared_bytes(void);

/* `data` must stay as it is until the reply is sent. */
void put_raw(const void *data, size_t size);
void put_number(uint64_t number);
void put_bytes(struct bytes bytes);
/* NULL is an empty text. */
void put_text(const char *text);

/* Skips exit handlers, since HIP's can hang or crash after a good result. */
__attribute__((noreturn)) void send_reply_and_exit(void);

#endif
