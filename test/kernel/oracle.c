// The real kernel is the oracle: seeded sequences of calls get the same results and errors from both kernels.
// Without Heddle the program prints what it gets. With Heddle it compares that with what it gets itself.
// RUN: %scratch && %clang -DREAL %s -o real && %heddle_cc %s -o simulated
// RUN: for area in files events local network; do mkdir $area && (cd $area && ../real $area 1 60) > $area.txt && \
// RUN:   %heddle run ./simulated --jobs 1 --executions 1 -- $area 1 60 > summary.txt && not grep forked summary.txt || exit 1; done
// RUN: test ! -e 1
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { kFirst = 3, kDescriptors = 9, kCalls = 120 };

static unsigned long state;
static const char* expected;
static char history[1 << 16], data[64];
static size_t history_size;
static int differences, watches;

static unsigned below(unsigned limit) { return ((state = state * 6364136223846793005 + 1442695040888963407) >> 33) % limit; }
#define ONE_OF(type, ...) ((type[]){__VA_ARGS__})[below(sizeof(type[]){__VA_ARGS__} / sizeof(type))]

static void say(const char* format, ...) {
  va_list list;
  va_start(list, format);
  history_size += vsprintf(history + history_size, format, list);
  va_end(list);
}

static long told(long result) {
  result < 0 ? say(" = %s", strerrorname_np(errno)) : say(" = %ld", result);
  return result;
}
#define CALL(function, ...) (say(#function "(%d, %d, %d, %s, %s)", d, e, n, p, q), told(function(__VA_ARGS__)))

// Returns whether the kernels agree.
static int end_line(size_t start) {
  say("\n");
  const char* line = history + start;
  if (expected == NULL) return fputs(line, stdout), 1;
  if (strncmp(expected, line, strlen(line)) == 0) return expected += strlen(line), 1;
  printf("%sbut the real kernel said\n%.*s\n", history, (int)strcspn(expected, "\n"), expected);
  expected = strstr(expected, "seed ") ?: "";
  return ++differences, 0;
}

// The arguments of the next call: two descriptors, a small number and two paths.
static int d, e, n;
static const char *p, *q;

static void say_data(long size) { if (size > 0) say(" '%.*s'", (int)(size < n ? size : n), data); }
static void hide_zeros(void) { for (size_t at = 0; at < sizeof data; ++at) if (data[at] < ' ') data[at] = '0' + (data[at] & 7); }

static void say_status(long result, const struct stat* status) {
  if (result == 0) say(" mode %o", status->st_mode);
  if (result == 0 && !S_ISDIR(status->st_mode)) say(" size %ld links %ld", status->st_size, status->st_nlink);
}

static void call_on_any_descriptor(void) {
  long result;
  struct pollfd request = {d, POLLIN | POLLOUT | POLLRDHUP};
  switch (below(12)) {
    case 0: if (below(2)) CALL(close, d); break;
    case 1: below(2) ? CALL(dup, d) : CALL(dup2, d, e); break;
    case 2: case 3: result = CALL(read, d, data, n), hide_zeros(), say_data(result); break;
    case 4: case 5: CALL(write, d, data, n); break;
    case 6: n |= 1, CALL(writev, d, (struct iovec[]){{data, n / 2}, {data + 20, n - n / 2}}, 2); break;
    case 7: result = CALL(readv, d, (struct iovec[]){{data, n / 2}, {data + n / 2, n - n / 2}}, 2), hide_zeros(), say_data(result); break;
    case 8: case 9: CALL(poll, &request, 1, 0), say(" events %x", request.revents); break;
    case 10: CALL(fcntl, d, ONE_OF(int, F_GETFL, F_GETFD)); break;
    case 11: {
      fd_set reads = {0}, writes = {0};
      FD_SET(d, &reads), FD_SET(e, &writes);
      if (CALL(select, 16, &reads, &writes, NULL, &(struct timeval){0}) > 0) say(" %d %d", FD_ISSET(d, &reads), FD_ISSET(e, &writes));
    }
  }
}

static int is_folder(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
}

static void call_on_files(void) {
  struct stat status;
  struct dirent** entries;
  long result;
  struct flock lock = {ONE_OF(int, F_RDLCK, F_WRLCK, F_UNLCK), SEEK_SET, below(6), (long)below(6) - 1};
  switch (below(22)) {
    case 0: case 1: case 2: case 3:
      n = ONE_OF(int, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR) | ONE_OF(int, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY) |
          ONE_OF(int, 0, 0, O_TRUNC, O_APPEND, O_NOFOLLOW, O_CLOEXEC);
      CALL(openat, below(5) ? AT_FDCWD : d, p, n, 0666);
      break;
    case 4: case 5: CALL(mkdir, p, 0777); break;
    case 6: CALL(rmdir, p); break;
    case 7: CALL(unlink, p); break;
    // Which of two errors a path with a slash at its end gets depends on Linux's version.
    case 8: case 9:
      n = ONE_OF(int, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE), p = ONE_OF(const char*, "a", "b", "c", "c/a", "a/c");
      if (strcmp(q, "b/") != 0) CALL(renameat2, AT_FDCWD, p, AT_FDCWD, q, n);
      break;
    case 10: CALL(link, p, q); break;
    case 11: p = ONE_OF(const char*, "a", "b", "c", "c/a", "a/"), CALL(symlink, p, q); break;
    case 12: say_status(below(2) ? CALL(stat, p, &status) : CALL(lstat, p, &status), &status); break;
    case 13: say_status(CALL(fstat, d, &status), &status); break;
    case 14: if (!is_folder(d)) e = below(3), CALL(lseek, d, n - 4, e); break;
    case 15: below(2) ? CALL(ftruncate, d, n) : CALL(truncate, p, n); break;
    case 16: below(2) ? (void)CALL(pwrite, d, data, n, e) : (result = CALL(pread, d, data, n, e), hide_zeros(), say_data(result)); break;
    case 17: below(2) ? say_data(CALL(readlink, p, data, n)) : (void)CALL(access, p, R_OK | W_OK); break;
    case 18:
      for (int at = 0, count = CALL(scandir, p, &entries, NULL, alphasort); at < count; ++at) say(" %s", entries[at]->d_name);
      break;
    case 19: n = ONE_OF(int, LOCK_SH, LOCK_EX, LOCK_UN), CALL(flock, d, n | LOCK_NB); break;
    case 20: say("%d %ld %ld ", lock.l_type, lock.l_start, lock.l_len), n = ONE_OF(int, F_SETLK, F_OFD_SETLK), CALL(fcntl, d, n, &lock); break;
    case 21:
      if (fstat(d, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) break;
      n = ONE_OF(int, MAP_SHARED, MAP_PRIVATE);
      char* page = mmap(NULL, 100, PROT_READ | PROT_WRITE, n, d, 0);
      say("mmap(%d, %d)", d, n);
      if (told(page == MAP_FAILED ? -1 : page[0]) >= 0) page[0] = 'M', CALL(pread, d, data, 1, 0), say(" %d", data[0]), munmap(page, 100);
  }
}

static int by_data(const void* one, const void* other) {
  return ((const struct epoll_event*)one)->data.fd - ((const struct epoll_event*)other)->data.fd;
}

// Linux also has edges that bring no news, so those are compared only where it has not.
static void call_on_event_poll(int has_edges) {
  struct epoll_event events[32] = {{ONE_OF(int, EPOLLIN, EPOLLOUT, EPOLLIN | EPOLLOUT | EPOLLRDHUP), {.fd = ++watches}}};
  if (below(2)) {
    events->events |= ONE_OF(int, 0, has_edges ? EPOLLET : 0, EPOLLONESHOT);
    n = ONE_OF(int, EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL);
    say("%x as %d ", events->events, watches), CALL(epoll_ctl, kFirst, n, d, events);
    return;
  }
  const int count = CALL(epoll_wait, kFirst, events, 32, 0);
  if (count > 0) qsort(events, count, sizeof *events, by_data);
  for (int at = 0; at < count; ++at) say(" %d:%x", events[at].data.fd, events[at].events);
}

static void call_on_events(void) {
  int ends[2];
  eventfd_t count = 0;
  sigset_t signals;
  sigemptyset(&signals), sigaddset(&signals, SIGUSR1);
  switch (below(14)) {
    case 0: CALL(pipe2, ends, O_NONBLOCK); break;
    case 1: CALL(eventfd, n % 3, EFD_NONBLOCK | ONE_OF(int, 0, EFD_SEMAPHORE)); break;
    case 2: if (below(3) == 0) CALL(timerfd_create, CLOCK_MONOTONIC, TFD_NONBLOCK); break;
    case 3: CALL(eventfd_write, d, n), CALL(eventfd_read, e, &count), say(" %lu", count); break;
    // Never, long ago, or far ahead.
    case 4:
      n = ONE_OF(int, 0, 1, 2000000000);
      if (CALL(timerfd_settime, d, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = {n, 0}}, NULL) == 0 && n == 1)
        poll(&(struct pollfd){d, POLLIN}, 1, -1);
      break;
    case 5: if (CALL(ioctl, d, FIONREAD, ends) == 0) say(" %d", ends[0]); break;
    case 6: CALL(lseek, d, 0, SEEK_CUR); break;
    case 7: if (below(4) == 0) CALL(signalfd, -1, &signals, SFD_NONBLOCK); break;
    case 8: below(2) ? CALL(raise, SIGUSR1) : CALL(sigtimedwait, &signals, NULL, &(struct timespec){0}); break;
    default: call_on_event_poll(1);
  }
}

static int option_of(int socket, int name) {
  int value = -1;
  getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
  return value;
}

// Only ever to the address of one of this program's own sockets, which is still open.
static void call_on_sockets(int family) {
  int ends[2];
  union { struct sockaddr any; struct sockaddr_in ip; struct sockaddr_un local; } address = {{family}}, other;
  socklen_t size = family == AF_INET ? sizeof address.ip : sizeof address.local;
  const int type = ONE_OF(int, SOCK_STREAM, SOCK_STREAM, SOCK_DGRAM);
  int is_own = family == AF_UNIX;
  p = ONE_OF(const char*, "a", "b", "c");
  if (is_own) strcpy(address.local.sun_path, p);
  if (!is_own) is_own = d != e && option_of(d, SO_TYPE) == option_of(e, SO_TYPE) && getsockname(e, &address.any, &size) == 0 &&
                        address.ip.sin_port != 0 && (option_of(e, SO_TYPE) == SOCK_DGRAM || option_of(e, SO_ACCEPTCONN) == 1);
  switch (below(18)) {
    case 0: case 1: {
      n = type;
      const int made = family == AF_UNIX && below(3) == 0 ? CALL(socketpair, family, n | SOCK_NONBLOCK, 0, ends)
                                                          : CALL(socket, family, n | SOCK_NONBLOCK, 0);
      if (family == AF_INET && n == SOCK_STREAM) setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
      if (family == AF_INET) bind(made, (struct sockaddr*)&(struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, size);
      break;
    }
    case 2: case 3: if (family == AF_UNIX) below(4) ? CALL(bind, d, &address.any, size) : CALL(unlink, p); break;
    case 4: if (family == AF_UNIX || below(2)) CALL(listen, d, 20); break;
    case 5: case 6: case 7: if (is_own && (option_of(d, SO_TYPE) == SOCK_STREAM || getpeername(d, &other.any, &(socklen_t){0}) != 0)) CALL(connect, d, &address.any, size); break;
    case 8: case 9: CALL(accept4, d, NULL, NULL, SOCK_NONBLOCK); break;
    case 10: if (getpeername(d, &other.any, &size) == 0) n %= 3, CALL(shutdown, d, n); break;
    case 11: if (is_own && option_of(d, SO_TYPE) == SOCK_DGRAM) CALL(sendto, d, data, n, 0, &address.any, size); break;
    case 12: ++n, e = ONE_OF(int, 0, MSG_PEEK), say_data(CALL(recv, d, data, n, e)); break;
    case 13: CALL(send, d, data, n, MSG_NOSIGNAL); break;
    case 14: n = ONE_OF(int, SO_ERROR, SO_ACCEPTCONN, SO_TYPE), CALL(option_of, d, n); break;
    case 15: CALL(getpeername, d, &other.any, &size); break;
    default: call_on_event_poll(0);
  }
}

// Mostly one that is open.
static int some_descriptor(void) {
  for (int tries = 0;; ++tries) {
    const int descriptor = kFirst + 1 + below(kDescriptors);
    if (tries == 8 || fcntl(descriptor, F_GETFD) >= 0) return descriptor;
  }
}

static void* nothing(void* unused) { return unused; }

static void run_seed(const char* area, int seed) {
  char folder[16];
  sprintf(folder, "%d", seed);
  if (mkdir(folder, 0777) != 0 || chdir(folder) != 0) exit(3);
  state = seed;
  history_size = watches = 0;
  signal(SIGUSR1, SIG_IGN), signal(SIGUSR1, SIG_DFL);
  say("seed %d", seed), end_line(0);
  const int uses_files = strcmp(area, "files") == 0;
  if (!uses_files) epoll_create1(0);
  for (int call = 0; call < kCalls; ++call) {
    d = some_descriptor(), e = some_descriptor(), n = below(12);
    p = ONE_OF(const char*, "a", "a", "b", "b", "c", "c", "c/a", "c/b", "a/c", "c/", "./b", "c/.", "c/a/b", "c//a/", "");
    q = ONE_OF(const char*, "a", "b", "c", "c/a", "a/b", "b/", "c/a/b");
    for (size_t at = 0; at < sizeof data; ++at) data[at] = 'a' + (call + at) % 26;
    const size_t start = history_size;
    if (below(3) == 0) call_on_any_descriptor();
    else if (uses_files) call_on_files();
    else if (strcmp(area, "events") == 0) call_on_events();
    else call_on_sockets(strcmp(area, "local") == 0 ? AF_UNIX : AF_INET);
    if (history_size > start && !end_line(start)) break;
  }
  close_range(kFirst, 200, 0);
  if (chdir("..") != 0) exit(3);
}

int main(int argc, char** argv) {
  close_range(kFirst, 200, 0);
#ifndef REAL
  char path[64];
  size_t size = 0;
  sprintf(path, "%s.txt", argv[1]);
  FILE* file = fopen(path, "r");
  getdelim((char**)&expected, &size, '\0', file);
  fclose(file);
#endif
  sigset_t signals;
  sigemptyset(&signals), sigaddset(&signals, SIGUSR1);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  signal(SIGPIPE, SIG_IGN);
  for (int seed = atoi(argv[2]); seed <= atoi(argv[3]) && differences < 8; ++seed) run_seed(argv[1], seed);
  // Only now, since a search would cut TCP's transfers short.
  pthread_create(&(pthread_t){0}, NULL, nothing, NULL);
  return differences > 0 || (expected != NULL && *expected != '\0');
}
