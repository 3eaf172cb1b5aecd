#include "config/tsan_suppressions.h"

#include <llvm/Support/Regex.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace heddle {

std::vector<TsanSuppression> parse_tsan_suppressions(std::string_view text, const std::string& source) {
  const std::vector<std::string> types = {"race",   "race_top", "mutex",          "thread",
                                          "signal", "deadlock", "called_from_lib"};
  std::vector<TsanSuppression> rules;
  size_t number = 0;
  for (const std::string_view whole_line : lines_of(text)) {
    ++number;
    const llvm::StringRef line = trim(whole_line);
    if (line.empty() || line.starts_with("#")) continue;
    const auto [type, pattern] = line.split(':');
    const auto known = std::ranges::find(types, type.str());
    if (known == types.end() || pattern.empty()) {
      throw Error(concat(source, ':', number, ": expected TYPE:PATTERN, with one of the types ",
                         join(types, ", "), "; not '", line.str(), "'"));
    }
    rules.push_back({static_cast<TsanSuppression::Type>(known - types.begin()), pattern.str()});
  }
  return rules;
}

std::string suppression_file_in(std::string_view tsan_options) {
  // The last one counts.
  const llvm::Regex setting("^(.*[ ,:\t])?suppressions=(\"([^\"]*)\"|'([^']*)'|([^ ,:\t\n\"']*))");
  llvm::SmallVector<llvm::StringRef> parts;
  return setting.match(tsan_options, &parts) ? (parts[3] + parts[4] + parts[5]).str() : "";
}

}  // namespace heddle
