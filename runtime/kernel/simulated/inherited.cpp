#include "kernel/simulated/inherited.h"

#include <sys/resource.h>

#include <climits>

#include "base/text.h"
#include "kernel/early_reads.h"
#include "kernel/simulated/devices.h"
#include "kernel/simulated/files.h"
#include "kernel/simulated/table.h"
#include "world/output.h"

namespace heddle::rt::simulated {
namespace {

constexpr int kInheritedDescriptors = 64;

struct RealDescriptor {
  int number;
  int flags;
  bool closes_on_exec;
  struct stat status;
};

// Standard output or error.
class Stream final : public OpenFile {
 public:
  Stream(const RealDescriptor& real, Object& object)
      : OpenFile(FileKind::Stream, real.number == 1 ? "stdout" : "stderr", object, O_RDWR), real_(real) {}

  long write(Transfer& transfer) override {
    transfer.for_next(transfer.size(), [&](const char* bytes, size_t size) {
      is_worker() ? capture_output({bytes, size}) : void(write_all(real_.number, {bytes, size}));
    });
    return transfer.done();
  }
  long read(Transfer& /*transfer*/) override { return 0; }
  bool can_be_watched() const override { return false; }
  // Whatever a debugger's terminal is, so that the program buffers alike.
  void describe(struct stat& status) override {
    OpenFile::describe(status);
    status.st_mode |= S_IFREG;
  }

 private:
  const RealDescriptor& real_;
};

// Something outside is at its other end. It can only be closed.
class Foreign final : public OpenFile {
 public:
  Foreign(const RealDescriptor& real, Object& object)
      : OpenFile(FileKind::Other, "an inherited descriptor", object, real.flags) {}

  long read(Transfer& /*transfer*/) override { refuse(); }
  long write(Transfer& /*transfer*/) override { refuse(); }
  long seek(long /*offset*/, int /*whence*/) override { refuse(); }
  long readable_bytes() override { refuse(); }
  void describe(struct stat& /*status*/) override { refuse(); }
  uint32_t events() override { refuse(); }

 private:
  [[noreturn]] static void refuse() { cannot_simulate("on an inherited descriptor"); }
};

// No execution changes these for the next.
RealProcess surveyed_process;
char working_folder_text[PATH_MAX];
RealDescriptor real_descriptors[kInheritedDescriptors];
size_t real_descriptor_count;

void survey_process() {
  rlimit limit{};
  kernel(SYS_getrlimit, RLIMIT_NOFILE, &limit);
  const auto mask = static_cast<mode_t>(kernel(SYS_umask, 0));
  kernel(SYS_umask, mask);
  kernel(SYS_getcwd, working_folder_text, sizeof working_folder_text);
  surveyed_process = {static_cast<uid_t>(kernel(SYS_geteuid)), static_cast<gid_t>(kernel(SYS_getegid)), mask,
                      static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1 << 20)), working_folder_text};
  for (int number = 0; number < kInheritedDescriptors; ++number) {
    RealDescriptor& real = real_descriptors[real_descriptor_count];
    if (kernel(SYS_fstat, number, &real.status) != 0) continue;
    real.number = number;
    real.flags = static_cast<int>(kernel(SYS_fcntl, number, F_GETFL));
    real.closes_on_exec = kernel(SYS_fcntl, number, F_GETFD) != 0;
    ++real_descriptor_count;
  }
}

OpenFile& take_over(const RealDescriptor& real) {
  Object& object = make<Object>(key_of(mix(1, real.number)));
  if (real.number == 1 || real.number == 2) return make<Stream>(real, object);
  // Under a debugger too, as in a worker.
  if (real.number == 0) return open_null_device(object);
  if (OpenFile* device = open_device(real.status, object, real.flags)) return *device;
  const std::optional<long> position = position_of_early_file(real.number);
  if (!position) return make<Foreign>(real, object);

  char path[PATH_MAX] = {};
  kernel(SYS_readlink, keep(Text() << "/proc/self/fd/" << real.number).data(), path, sizeof path - 1);
  OpenFile* file = nullptr;
  if (open_path(AT_FDCWD, path, real.flags, 0, file) != 0) return make<Foreign>(real, object);
  file->seek(*position, SEEK_SET);
  return *file;
}

}  // namespace

const RealProcess& real_process() { return surveyed_process; }

void inherit_descriptors() {
  if (surveyed_process.descriptor_limit == 0) survey_process();
  for (const RealDescriptor& real : std::span(real_descriptors, real_descriptor_count)) {
    OpenFile& file = take_over(real);
    file.hold();
    while (state().descriptors.size() < static_cast<size_t>(real.number)) state().descriptors.add({});
    state().descriptors.add({&file, real.closes_on_exec});
  }
}

}  // namespace heddle::rt::simulated
