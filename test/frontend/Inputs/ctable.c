#include <stdatomic.h>
#include <stdlib.h>
#include <sys/types.h>

// clang-format off
#include "ctable.h"
// clang-format on

static const ctable_ops_t default_ops = {malloc};

struct table {
  const ctable_ops_t* ops;
  atomic_int counts[2];
};

int ctable_open(ctable_t* table, const ctable_ops_t* ops, unsigned flags) {
  if (flags != 0) return -1;
  struct table* made = calloc(1, sizeof *made);
  made->ops = ops ? ops : &default_ops;
  *table = made;
  return 0;
}

void ctable_close(ctable_t table) { free(table); }

ssize_t ctable_count(ctable_t table, const void* key, size_t length) {
  struct table* self = table;
  free(self->ops->allocate(length));
  atomic_int* count = &self->counts[length > 0 && *(const char*)key % 2];
#ifdef FAULT
  return *count = *count + 1;
#else
  return ++*count;
#endif
}

void ctable_advance(ctable_cursor_t cursor) { ++*(char*)cursor; }
