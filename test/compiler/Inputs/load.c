#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[argc - 1], RTLD_NOW);
  if (!library) abort();
  void* (*increment)(void*) = (void* (*)(void*))dlsym(library, "increment");
  int (*total)(void) = (int (*)(void))dlsym(library, "total");
  pthread_t thread;
  pthread_create(&thread, 0, increment, 0);
  increment(0);
  pthread_join(thread, 0);
  const int result = total();
  dlclose(library);
  return result == 2 ? 0 : 1;
}
