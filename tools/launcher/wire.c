#include "wire.h"

#include "protocol/transport.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIECES = 1024 };

static struct {
  const void *data;
  size_t size;
  uint64_t number;
} pieces[MOST_PIECES];
static size_t piece_count;

uint64_t receive_request(void) {
  take_number(); /* Its size, which its members also give. */
  return take_number();
}

uint64_t take_number(void) {
  uint64_t number = 0;
  child_receive(&number, sizeof number);
  return number;
}

struct bytes take_bytes(void) {
  const size_t size = take_number();
  char *data = calloc(size + 1, 1);
  if (!data)
    abort();
  child_receive(data, size);
  return (struct bytes){data, size};
}

struct bytes take_shared_bytes(void) {
  bool is_set = false;
  child_receive(&is_set, sizeof is_set);
  return take_bytes();
}

void put_raw(const void *data, size_t size) {
  if (piece_count == MOST_PIECES)
    _exit(1);
  pieces[piece_count].data = data;
  pieces[piece_count++].size = size;
}

void put_number(uint64_t number) {
  put_raw(&pieces[piece_count].number, sizeof number);
  pieces[piece_count - 1].number = number;
}

void put_bytes(struct bytes bytes) {
  put_number(bytes.size);
  put_raw(bytes.data, bytes.size);
}

void put_text(const char *text) {
  put_bytes((struct bytes){(char *)text, text ? strlen(text) : 0});
}

void send_reply_and_exit(void) {
  const char fate = CHILD_ENDS;
  uint64_t size = sizeof fate;
  for (size_t index = 0; index < piece_count; ++index)
    size += pieces[index].size;
  child_send(&size, sizeof size);
  child_send(&fate, sizeof fate);
  for (size_t index = 0; index < piece_count; ++index)
    child_send(pieces[index].data, pieces[index].size);
  _exit(0);
}
