#include "report/fault.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

constexpr int kIdDigits = 6;

}  // namespace

bool Fault::includes(const Fault& other) const {
  if (!is_hang(kind) || !is_hang(other.kind) || other.places.empty()) return *this == other;
  return std::ranges::includes(places, other.places);
}

std::string id_of(const Fault& fault) {
  std::vector<std::string> parts = fault.places;
  std::ranges::sort(parts);
  for (const std::string* part : {&fault.manner, &fault.variable, &fault.subject}) {
    if (!part->empty()) parts.push_back(*part);
  }
  return make_id(fault.kind, parts);
}

std::string make_id(FindingKind kind, const std::vector<std::string>& parts) {
  return name_of(kind) + "-" + hex(stable_hash(join(parts, "\n")) & 0xffffff, kIdDigits);
}

std::optional<FindingKind> kind_in_id(std::string_view text) {
  const size_t dash = text.find_last_not_of("0123456789abcdef");
  if (dash == std::string_view::npos || text[dash] != '-' || text.size() - dash - 1 != kIdDigits)
    return std::nullopt;
  const auto name = std::ranges::find(kind_names(), text.substr(0, dash));
  return name == kind_names().end() ? std::nullopt : std::optional(parse_finding_kind(*name));
}

}  // namespace heddle
