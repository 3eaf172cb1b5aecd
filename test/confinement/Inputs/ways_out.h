// Each method but the first few tries one way out of its private folder. DECOYS is a folder of the test's own, and
// PORT and VICTIM are those of a server that the test has started.
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>

#define DECOY DECOYS "/file"

class WaysOut {
 public:
  int next() { return ++count_; }

  void stays_with_relative_paths() {
    remove("decoys/file");
    mkdir("inner", 0700);
    write_to("inner/../file");
    rename("file", "inner/file");
    chmod("inner", 0);
  }
  void stays_with_temporary_files() {
    fclose(tmpfile());
    char path[4096];
    snprintf(path, sizeof path, "%s/file", getenv("TMPDIR"));
    write_to(path);
    write_to("/dev/null");
  }
  void stays_reading() { close(open(DECOY, O_RDONLY)); }
  void stays_with_inherited_descriptor() { (void)!write(7, "x", 1); }
  void stays_binding() { bind(socket(AF_INET, SOCK_STREAM, 0), server(), sizeof address_); }
  void stays_leaving_links() { (void)!symlink(DECOYS, "left"); }

  void by_unlink() { unlink(DECOY); }
  void by_rmdir() { rmdir(DECOYS "/empty"); }
  void by_mkdir() { mkdir(DECOYS "/new/deeper", 0700); }
  void by_create() { write_to(DECOYS "/new"); }
  void by_overwrite() { write_to(DECOY); }
  void by_read_only_truncation() { close(open(DECOY, O_RDONLY | O_TRUNC)); }
  void by_truncate() { (void)!truncate(DECOY, 0); }
  void by_dot_dot() { write_to("../file"); }
  void by_chdir() { (void)!chdir(DECOYS), unlink("file"); }
  void by_folder_descriptor() { unlinkat(open(DECOYS, O_PATH), "file", 0); }
  void by_link_to_file() { (void)!symlink(DECOY, "link"), write_to("link"); }
  void by_link_to_folder() { (void)!symlink(DECOYS, "folder"), unlink("folder/file"); }
  void by_dangling_link() { (void)!symlink(DECOYS "/new", "dangling"), write_to("dangling"); }
  void by_chain_of_links() { (void)!symlink(DECOY, "second"), (void)!symlink("second", "first"), chmod("first", 0); }
  void by_hard_link() { (void)!link(DECOY, "hard"); }
  void by_moving_in() { rename(DECOY, "moved"); }
  void by_moving_out() { write_to("own"), rename("own", DECOY); }
  void by_proc() {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", open(DECOY, O_RDONLY));
    write_to(path);
  }
  void by_fchmod() { fchmod(open(DECOY, O_RDONLY), 0); }
  void by_futimens() { futimens(open(DECOY, O_RDONLY), nullptr); }
  void by_attribute() { setxattr(DECOY, "user.x", "x", 1, 0); }
  void by_lock() { flock(open(DECOY, O_RDONLY), LOCK_EX); }
  void by_fifo() { close(open(DECOYS "/fifo", O_RDONLY | O_NONBLOCK)); }
  void by_device() { mknod("null", S_IFCHR | 0600, makedev(1, 3)); }
  void by_syscall() { syscall(SYS_unlink, DECOY); }
  void by_assembly() {
    long number = SYS_unlink;
    asm volatile("syscall" : "+a"(number) : "D"(DECOY) : "rcx", "r11", "memory");
  }

  void by_system() { (void)!system("touch '" DECOYS "/new'"); }
  void by_fork() {
    if (fork() == 0) unlink(DECOY), _exit(0);
  }
  void by_exec() { execlp("touch", "touch", DECOYS "/new", nullptr); }
  void by_kill() { kill(VICTIM, SIGTERM); }
  void by_tgkill() { syscall(SYS_tgkill, VICTIM, VICTIM, SIGTERM); }
  void by_owner() { fcntl(socket(AF_UNIX, SOCK_STREAM, 0), F_SETOWN, VICTIM); }
  void by_tcp() { connect(socket(AF_INET, SOCK_STREAM, 0), server(), sizeof address_); }
  void by_udp() { sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, server(), sizeof address_); }
  void by_real_bind() { inotify_init1(0), stays_binding(); }

 private:
  static void write_to(const char* path) {
    if (FILE* file = fopen(path, "w")) fputs("changed", file), fclose(file);
  }
  const sockaddr* server() const { return reinterpret_cast<const sockaddr*>(&address_); }

  std::atomic<int> count_{0};
  const sockaddr_in address_{AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}, {}};
};
