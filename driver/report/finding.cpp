#include "report/finding.h"

#include "support/text.h"

namespace heddle {

std::string make_id(FindingKind kind, const std::vector<std::string>& parts) {
  return name_of(kind) + "-" + hex(stable_hash(join(parts, "\n")) & 0xffffff, 6);
}

}  // namespace heddle
