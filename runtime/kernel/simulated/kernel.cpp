#include "kernel/simulated/kernel.h"

#include "base/text.h"
#include "kernel/path_arguments.h"
#include "kernel/signals.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/table.h"
#include "threads/cancellation.h"
#include "world/findings.h"
#include "world/recorder.h"

namespace heddle::rt::simulated {
namespace {

struct KnownCall {
  Call call;
  std::span<const PathArgument> paths;
};

std::array<KnownCall, 512> known_calls;

const KnownCall* find_call(long number) {
  if (known_calls[SYS_read].call.make == nullptr) [[unlikely]] {
    for (const Calls calls :
         {attribute_calls(), descriptor_calls(), event_counter_calls(), event_poll_calls(), file_calls(),
          folder_calls(), mapping_calls(), name_calls(), pipe_calls(), poll_calls(), signal_reader_calls(),
          socket_calls(), socket_option_calls(), timer_calls(), transfer_calls()}) {
      for (const Call& call : calls) known_calls[call.number] = {call, path_arguments(call.number)};
    }
  }
  const auto index = static_cast<size_t>(number);
  return index < known_calls.size() && known_calls[index].call.make != nullptr ? &known_calls[index]
                                                                               : nullptr;
}

// What the call is about, as far as that shows before it is made.
struct Subject {
  uintptr_t key = layout::kKernelObjects;
  std::string_view name;
};

std::string_view path_of(const SystemArguments& arguments, const PathArgument& argument) {
  return arguments[argument.path] != 0 ? pointer_to<char>(arguments[argument.path]) : "";
}

bool changes_it(const SystemArguments& arguments, const PathArgument& path) {
  if (path.effect != PathEffect::Opens) return path.effect != PathEffect::Looks;
  return (arguments[path.path + 1] & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY;
}

Subject subject_of(const KnownCall& known, const SystemArguments& arguments) {
  if (!known.paths.empty()) {
    const std::string_view path = path_of(arguments, known.paths.front());
    if (!path.empty()) return {key_of(mix(0, path)), path};
  } else if ((known.call.traits & kOnDescriptor) == 0) {
    return {};
  }
  const OpenFile* file = file_at(static_cast<int>(arguments[0]));
  return file != nullptr ? Subject{file->object->key, file->name} : Subject{.name = "a closed descriptor"};
}

// What the program has most likely called.
const char* name_in_libc(long number) {
  switch (number) {
    case SYS_openat: return "open";
    case SYS_newfstatat: return "stat";
    case SYS_getdents64: return "readdir";
    case SYS_pread64: return "pread";
    case SYS_pwrite64: return "pwrite";
    case SYS_pipe2: return "pipe";
    case SYS_eventfd2: return "eventfd";
    case SYS_pselect6: return "select";
    default: return system_call_name(number);
  }
}

[[gnu::noinline]] void record_call(const KnownCall& known, const SystemArguments& arguments, Subject subject,
                                   long result) {
  SystemCall call{name_in_libc(known.call.number), {}, result, (known.call.traits & kCountsBytes) != 0};
  if (!subject.name.empty()) call.objects.emplace_back(subject.name);
  if (known.paths.size() > 1) call.objects.emplace_back(path_of(arguments, known.paths.back()));
  settings.recorder->add_system_call(known.call.number, subject.key, std::move(call));
}

}  // namespace

std::optional<long> make_call(long number, const SystemArguments& arguments, Origin origin) {
  const KnownCall* known = find_call(number);
  if (known == nullptr) return std::nullopt;
  reach_snapshot();
  if (!settings.simulates_kernel) return std::nullopt;
  if (process.simulated_kernel == nullptr) {
    process.simulated_kernel = scratch.make<State>();
    inherit_descriptors();
  }

  const uint8_t traits = known->call.traits;
  // Inside libc, as in fclose, the calls that do not wait are mostly no cancellation points.
  const bool may_be_cancelled =
      (traits & kMayBeCancelled) != 0 && (origin != Origin::Trap || (traits & kCountsBytes) != 0);
  Subject subject = subject_of(*known, arguments);
  if ((traits & kIsNoPoint) == 0) {
    *__heddle_frame = kNoSite;
    cover(caller_site());
    schedule({subject.key, caller_site(), EventKind::SystemCall});
    if ((self().attention & kTraced) != 0) subject = subject_of(*known, arguments);
  }
  // The real kernel orders more than the calls that pass data do here.
  forget_stores();
  if (may_be_cancelled) honour_cancellation();

  state().call = number;
  state().changes_path = std::ranges::any_of(
      known->paths, [&](const PathArgument& path) { return changes_it(arguments, path); });
  state().caller_is_instrumented = origin == Origin::InstrumentedCode;
  const long result = known->call.make(arguments);
  catch_up(self());
  if ((self().attention & kTraced) != 0) record_call(*known, arguments, subject, result);
  wake_ready_threads();
  if (result == -EINTR) honour_cancellation();
  if (self().has_extras) take_signals();
  return result;
}

void cannot_simulate(std::string_view detail) {
  Text cause;
  cause << system_call_name(state().call);
  if (!detail.empty()) cause << " " << detail;
  require_real_kernel(keep(cause).data());
  __builtin_unreachable();
}

}  // namespace heddle::rt::simulated
