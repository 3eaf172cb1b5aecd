// signalfd.
#include <sys/signalfd.h>

#include "kernel/signals.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

class SignalReader final : public OpenFile {
 public:
  static constexpr FileKind kKind = FileKind::SignalReader;

  SignalReader(SignalSet signals, int flags)
      : OpenFile(kKind, "signalfd", make<Object>(), O_RDWR | (flags & O_NONBLOCK)), signals(signals) {}

  long read(Transfer& transfer) override {
    if (transfer.size() < sizeof(signalfd_siginfo)) return -EINVAL;
    if (const long error = await_transfer(*this, may_block(transfer), kNever, [&] { return events() != 0; }))
      return error;
    object->change();
    for (siginfo_t info; transfer.left() >= sizeof(signalfd_siginfo) && take_pending_signal(signals, info);) {
      const signalfd_siginfo record{.ssi_signo = static_cast<uint32_t>(info.si_signo),
                                    .ssi_code = info.si_code,
                                    .ssi_pid = static_cast<uint32_t>(info.si_pid),
                                    .ssi_uid = info.si_uid,
                                    .ssi_int = info.si_int,
                                    .ssi_ptr = address_of(info.si_ptr)};
      transfer.give({reinterpret_cast<const char*>(&record), sizeof record});
    }
    return transfer.done();
  }

  uint32_t events() override {
    read_edges = process.signals_sent;
    return (pending_signals(asking_thread()) & signals) != 0 ? POLLIN : 0;
  }

  SignalSet signals;
};

long make_signal_reader(int descriptor, const SignalSet* signals, size_t size, int flags) {
  if (size != sizeof *signals || (flags & ~(SFD_CLOEXEC | SFD_NONBLOCK)) != 0) return -EINVAL;
  if (descriptor == -1) return new_descriptor(make<SignalReader>(*signals, flags), flags);
  return with_kind<SignalReader>(descriptor, -EINVAL, [&](SignalReader& reader) {
    reader.object->change();
    reader.signals = *signals;
    return descriptor;
  });
}

}  // namespace

Calls signal_reader_calls() {
  static constexpr Call kCalls[] = {call<make_signal_reader>(SYS_signalfd4)};
  return kCalls;
}

}  // namespace heddle::rt::simulated
