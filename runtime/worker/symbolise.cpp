#include "worker/symbolise.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iterator>

#include "base/arch/x86_64/machine.h"
#include "base/modules.h"
#include "schedule/context.h"
#include "worker/snapshot.h"
#include "world/sites.h"

// What a tool has to call before the symboliser. compiler-rt installs no header for it.
// NOLINTBEGIN(readability-identifier-naming)
namespace __sanitizer {
struct CommonFlags {
  void SetDefaults();
};
extern CommonFlags common_flags_dont_use;
void CacheBinaryName();
}  // namespace __sanitizer
// NOLINTEND(readability-identifier-naming)

namespace heddle::rt {
namespace {

constexpr unsigned kSymboliserSeconds = 20;

// From "name\tfile\tline\tmodule".
Symbol parse_symbol(uintptr_t address, std::string_view text) {
  std::string_view fields[4];
  for (std::string_view& field : fields) {
    const size_t end = std::min(text.find('\t'), text.size());
    if (!text.starts_with("<null>")) field = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  Symbol symbol{address, std::string(fields[0]), std::string(fields[1].empty() ? fields[3] : fields[1]), 0};
  std::from_chars(fields[2].begin(), fields[2].end(), symbol.line);
  return symbol;
}

void look_up(Trace& trace, uintptr_t native_frame) {
  __sanitizer::common_flags_dont_use.SetDefaults();
  __sanitizer::CacheBinaryName();
  char text[8192] = {};
  if (native_frame != 0) {
    // It expects a return address, and gives one string for each inlined frame.
    __sanitizer_symbolize_pc(pointer_to<void>(native_frame + 1), "%f\t%s\t%l\t%m", text, sizeof text - 1);
    for (const char* frame = text; *frame != '\0'; frame += std::strlen(frame) + 1) {
      trace.native_frames.push_back(parse_symbol(native_frame, frame));
    }
  }
  for (Symbol& global : trace.globals) {
    __sanitizer_symbolize_global(pointer_to<void>(global.address), "%g\t%s\t%l", text, sizeof text);
    global = parse_symbol(global.address, text);
  }
}

bool names_an_object(const RaceAccess& access) {
  return std::ranges::any_of(access.stack, [](SiteId site) { return *site_object(site) != '\0'; });
}

// A look-up starts a process and takes a tenth of a second, and shrinking traces the same crash many times.
std::vector<Symbol>* known_frames;

}  // namespace

void symbolise(Response& response, uintptr_t native_frame) {
  std::vector<Symbol>& frames = response.trace.native_frames;
  std::vector<Symbol>& globals = response.trace.globals;
  for (const Race& race : response.races) {
    if (module_at(race.address) != nullptr && !names_an_object(race.later) &&
        !names_an_object(race.earlier) && std::ranges::count(globals, race.address, &Symbol::address) == 0) {
      globals.push_back({.address = race.address});
    }
  }
  if (known_frames == nullptr) known_frames = new std::vector<Symbol>;
  std::ranges::copy_if(*known_frames, std::back_inserter(frames),
                       [&](const Symbol& frame) { return frame.address == native_frame; });
  if (!frames.empty()) native_frame = 0;
  if (native_frame == 0 && globals.empty()) return;

  // In a fork, so that llvm-symbolizer and its pipes stay out of the search.
  const long child = kernel(SYS_clone, 0, 0, 0, 0, 0);
  if (child == 0) {
    const Passthrough passthrough;
    unprotect_snapshots();
    kernel(SYS_alarm, kSymboliserSeconds);
    // It closes every descriptor up to this limit before it starts llvm-symbolizer.
    const rlimit few_descriptors{1024, 1024};
    kernel(SYS_setrlimit, RLIMIT_NOFILE, &few_descriptors);
    look_up(response.trace, native_frame);
    exit_process(0);
  }
  if (child > 0) kernel(SYS_wait4, child, 0, __WALL, 0);
  if (native_frame != 0) known_frames->insert(known_frames->end(), frames.begin(), frames.end());
  std::erase_if(globals, [](const Symbol& global) { return global.name.empty(); });
}

}  // namespace heddle::rt
