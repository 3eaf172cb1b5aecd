#include "report/finding.h"

#include <algorithm>

#include "explore/names.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string kind_in_words(FindingKind kind) {
  if (kind == FindingKind::NonLinearizable) return "not linearizable";
  std::string words = name_of(kind);
  std::ranges::replace(words, '-', ' ');
  return words;
}

}  // namespace

std::string title_of(const Finding& finding) {
  const std::string kind = kind_in_words(finding.kind);
  if (!finding.methods.empty()) return concat(kind, ": ", join(finding.methods, " ∥ "));
  const std::string message = join(split(finding.message, '\n'), " ");
  const std::string what = message.starts_with(kind) ? message : concat(kind, ": ", message);
  const Frame* frame = user_frame(finding.stack);
  return frame == nullptr || frame->function.empty() ? what
                                                     : concat(what, " in ", short_name(frame->function));
}

std::string make_id(FindingKind kind, const std::vector<std::string>& parts) {
  return name_of(kind) + "-" + hex(stable_hash(join(parts, "\n")) & 0xffffff, 6);
}

}  // namespace heddle
