// Correct, unless built with -DFAULT.
#include "cqueue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct cqueue {
  pthread_mutex_t mutex;
  size_t capacity;
  _Atomic size_t size;
  void** items;
};

cqueue_t* cqueue_create(size_t capacity) {
  cqueue_t* queue = calloc(1, sizeof *queue);
  pthread_mutex_init(&queue->mutex, NULL);
  queue->capacity = capacity;
  queue->items = calloc(capacity, sizeof(void*));
  return queue;
}

void cqueue_destroy(cqueue_t* queue) {
  free(queue->items);
  free(queue);
}

bool cqueue_push(cqueue_t* queue, void* item) {
  pthread_mutex_lock(&queue->mutex);
  const bool room = queue->size < queue->capacity;
#ifdef FAULT
  pthread_mutex_unlock(&queue->mutex);
  pthread_mutex_lock(&queue->mutex);
#endif
  if (room) queue->items[queue->size++] = item;
  pthread_mutex_unlock(&queue->mutex);
  return room;
}

bool cqueue_pop(cqueue_t* queue, void** out) {
  pthread_mutex_lock(&queue->mutex);
  const bool any = queue->size > 0;
  if (any) *out = queue->items[--queue->size];
  pthread_mutex_unlock(&queue->mutex);
  return any;
}

size_t cqueue_size(const cqueue_t* queue) { return queue->size; }
