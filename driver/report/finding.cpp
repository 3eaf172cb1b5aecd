#include "report/finding.h"

#include <algorithm>

#include "explore/names.h"
#include "support/text.h"

namespace heddle {
namespace {

// Raise it whenever one fault gets another id: stored baselines are then matched by what their findings say.
constexpr int64_t kIdVersion = 2;
constexpr const char* kIdVersionDetail = "id_version";

std::string kind_in_words(FindingKind kind) {
  if (kind == FindingKind::NonLinearizable) return "not linearizable";
  std::string words = name_of(kind);
  std::ranges::replace(words, '-', ' ');
  return words;
}

}  // namespace

Detail detail_of(const Finding& finding, const std::string& name) {
  const auto detail = finding.details.find(name);
  return detail == finding.details.end() ? Detail() : detail->second;
}

bool share_detail(const Finding& one, const Finding& other, const std::string& name) {
  const auto ours = one.details.find(name);
  const auto theirs = other.details.find(name);
  return ours != one.details.end() && theirs != other.details.end() && ours->second == theirs->second;
}

std::string title_of(const Finding& finding) {
  const std::string kind = kind_in_words(finding.kind);
  if (!finding.methods.empty()) return concat(kind, ": ", join(finding.methods, " ∥ "));
  const std::string message = join(split(finding.message, '\n'), " ");
  const std::string what = message.starts_with(kind) ? message : concat(kind, ": ", message);
  const Frame* frame = user_frame(finding.stack);
  return frame == nullptr || frame->function.empty() ? what
                                                     : concat(what, " in ", short_name(frame->function));
}

void set_fault(Finding& finding, Fault fault) {
  finding.kind = fault.kind;
  finding.id = id_of(fault);
  finding.fault = std::move(fault);
  finding.details[kIdVersionDetail] = kIdVersion;
}

bool has_current_id(const Finding& finding) {
  const auto version = finding.details.find(kIdVersionDetail);
  return version != finding.details.end() && version->second == Detail(kIdVersion);
}

}  // namespace heddle
