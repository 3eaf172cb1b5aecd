// A C API round an opaque handle.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct cqueue cqueue_t;

cqueue_t* cqueue_create(size_t capacity);
void cqueue_destroy(cqueue_t* queue);
bool cqueue_push(cqueue_t* restrict queue, void* item);
bool cqueue_pop(cqueue_t* queue, void** out);
size_t cqueue_size(const cqueue_t* queue);
