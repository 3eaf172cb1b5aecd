// Descriptors are shared state like any other, and need no fork.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in pipe large_write event_loop timer time_out tcp udp local_server close_after_message; do \
// RUN:   EXECUTIONS=100 quiet $name > summary.txt; not grep forked summary.txt || exit 1; done
// RUN: EXECUTIONS=40 finds assertion order_of_writes
// RUN: EXECUTIONS=200 finds assertion whole_message
// RUN: EXECUTIONS=40 finds deadlock edge_not_drained
// RUN: EXECUTIONS=40 finds data-race buffer

// Two pipes neither order their threads nor conflict.
// RUN: EXECUTIONS=40 finds data-race two_pipes
// RUN: quiet own_pipes --strategy dpor | FileCheck %s --check-prefix=ONE
// ONE: (1 execution,
// ONE: Every schedule was covered
// RUN: finds assertion order_of_writes --strategy dpor

// RUN: EXECUTIONS=40 explains closed | FileCheck %s --check-prefix=CLOSED
// CLOSED: data race on a descriptor
// CLOSED-DAG: write(pipe, 1 byte)
// CLOSED-DAG: close {{ *}}descriptor {{[0-9]+}}
// RUN: EXECUTIONS=1 finds data-race closed_later --trust-sleeps
// RUN: EXECUTIONS=40 explains no_writer | FileCheck %s --check-prefix=STUCK
// STUCK: waits on pipe

// What is not simulated goes to the real kernel, and its findings replay there.
// RUN: EXECUTIONS=10 quiet unknown | FileCheck %s --check-prefix=REAL
// REAL: forked
// REAL-SAME: inotify_init1
// RUN: EXECUTIONS=40 finds assertion fails_before_unknown
#define _GNU_SOURCE
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "../runtime/Inputs/cases.h"

int ends[2], others[2], loop, server, data;
char large[200000], text[8];
union { struct sockaddr any; struct sockaddr_in ip; struct sockaddr_un local; } address;
socklen_t address_size = sizeof address;

void send_a(void) { data = 1; assert(write(ends[1], "a", 1) == 1); }
void send_b(void) { assert(write(ends[1], "b", 1) == 1); }
void receive_a(void) { char letter; assert(read(ends[0], &letter, 1) == 1 && letter == 'a' && data == 1); }
void send_large(void) { assert(write(ends[1], large, sizeof large) == sizeof large); close(ends[1]); }
void receive_large(void) {
  char part[30000];
  size_t total = 0;
  for (ssize_t size; (size = read(ends[0], part, sizeof part)) > 0;) total += size;
  assert(total == sizeof large);
}
void use_other_pipe(void) { char letter; assert(write(others[1], "x", 1) == 1 && read(others[0], &letter, 1) == 1); }
void use_other_pipe_and_data(void) { use_other_pipe(); data = 2; }
void try_to_send(void) { (void)!write(ends[1], "a", 1); }
void close_writer(void) { close(ends[1]); }
void close_both(void) { sleep(1), close(ends[0]), close(ends[1]); }
void receive_and_close(void) { receive_a(); close_writer(); }
void receive_text(void) { assert(read(ends[0], text, 1) == 1); }
void look_at_text(void) { data = text[0]; send_b(); }
void send_then_look(void) { send_b(); data = text[0]; }

void watch(int descriptor, int events) {
  loop = epoll_create1(0);
  assert(epoll_ctl(loop, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){events}) == 0);
}
void await_event(void) { struct epoll_event event; assert(epoll_wait(loop, &event, 1, -1) == 1); }
void await_data(void) { await_event(); assert(data == 1); }
void post_data(void) { data = 1; eventfd_write(server, 1); }
void set_timer(void) { data = 1; timerfd_settime(server, 0, &(struct itimerspec){.it_value = {3600, 0}}, NULL); }
void send_two(void) { send_a(), send_b(); }
void receive_one_for_each_edge(void) { for (int count = 0; count < 2; ++count) await_event(), receive_text(); }
void time_out(void) { char letter; assert(recv(ends[0], &letter, 1, 0) == -1 && errno == EAGAIN); }

void open_server(int family, int type) {
  address.any.sa_family = family;
  if (family == AF_INET) address.ip.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (family == AF_UNIX) strcpy(address.local.sun_path, "server");
  server = socket(family, type, 0);
  assert(bind(server, &address.any, sizeof address.local) == 0 && getsockname(server, &address.any, &address_size) == 0);
  if (type == SOCK_STREAM) assert(listen(server, 1) == 0);
}
void ask(int type) {
  const int client = socket(address.any.sa_family, type, 0);
  data = 1;
  assert(connect(client, &address.any, address_size) == 0 && send(client, "ping", 4, 0) == 4 && close(client) == 0);
}
void ask_by_stream(void) { ask(SOCK_STREAM); }
void ask_by_datagram(void) { ask(SOCK_DGRAM); }
void serve(int socket, int flags) { assert(recv(socket, text, 4, flags) == 4 && strcmp(text, "ping") == 0 && data == 1); }
void serve_stream(void) { serve(accept(server, NULL, NULL), MSG_WAITALL); }
void serve_stream_at_once(void) { serve(accept(server, NULL, NULL), 0); }
void serve_datagram(void) { serve(server, 0); }

int main(int argc, char** argv) {
  assert(pipe(ends) == 0 && pipe(others) == 0);
  CASE(pipe) both(receive_a, send_a);
  CASE(large_write) both(send_large, receive_large);
  CASE(no_writer) both(receive_a, use_other_pipe);
  CASE(order_of_writes) both(send_a, send_b), receive_a();
  CASE(two_pipes) both(send_a, use_other_pipe_and_data);
  CASE(own_pipes) both(send_two, use_other_pipe);
  CASE(closed) both(try_to_send, close_writer);
  CASE(closed_later) both(try_to_send, close_both);
  CASE(close_after_message) both(send_a, receive_and_close);
  CASE(buffer) both(receive_text, send_then_look);
  CASE(pipe) both(receive_text, look_at_text);
  CASE(event_loop) watch(server = eventfd(0, 0), EPOLLIN), both(await_data, post_data);
  CASE(edge_not_drained) watch(ends[0], EPOLLIN | EPOLLET), both(receive_one_for_each_edge, send_two);
  CASE(timer) {
    const time_t before = time(NULL);
    watch(server = timerfd_create(CLOCK_MONOTONIC, 0), EPOLLIN), both(await_data, set_timer);
    assert(time(NULL) - before >= 3600);
  }
  CASE(time_out) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval));
    both(time_out, time_out);
  }
  CASE(tcp) open_server(AF_INET, SOCK_STREAM), both(serve_stream, ask_by_stream);
  CASE(whole_message) open_server(AF_INET, SOCK_STREAM), both(serve_stream_at_once, ask_by_stream);
  CASE(local_server) open_server(AF_UNIX, SOCK_STREAM), both(serve_stream_at_once, ask_by_stream);
  CASE(udp) open_server(AF_INET, SOCK_DGRAM), both(serve_datagram, ask_by_datagram);
  CASE(unknown) both(receive_a, send_a), inotify_init1(0);
  CASE(fails_before_unknown) close(dup(ends[0])), both(send_a, send_b), receive_a(), inotify_init1(0);
}
