// A C API whose handle is a void*, with a table of operations and keys of bytes. Like many, the header relies
// on what its users include first.
#pragma once

typedef void* ctable_t;
typedef void* ctable_cursor_t;
typedef struct {
  void* (*allocate)(size_t size);
} ctable_ops_t;

int ctable_open(ctable_t* table, const ctable_ops_t* ops, unsigned flags);
void ctable_close(ctable_t table);
// Returns how often the key's first byte has been counted.
ssize_t ctable_count(ctable_t table, const void* key, size_t length);
void ctable_advance(ctable_cursor_t cursor);
