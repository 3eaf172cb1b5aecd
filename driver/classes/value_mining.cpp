#include "classes/value_mining.h"

#include <llvm/ADT/bit.h>

namespace heddle {

void mine_values(const ClassUnderTest& subject, const Probe& probe, ValuePool& values) {
  if (probe.result.status == CallStatus::Returned) values.add_result(probe.result.text);
  const std::vector<Parameter>& parameters = subject.model().operations[probe.call.operation].parameters;
  for (size_t index = 0; index < probe.call.arguments.size(); ++index) {
    const Type& type = parameters[index].type;
    if (type.kind != TypeKind::Integer) continue;
    const auto passed = static_cast<uint64_t>(probe.call.arguments[index].number);
    for (const auto& [site, left, right] : probe.footprint.comparisons) {
      if ((left == passed) != (right == passed))
        values.add_integer(static_cast<int64_t>(left == passed ? right : left));
      const bool is_all_ones = llvm::countr_one(right) >= type.bits;
      if (type.purpose == Purpose::Time && passed > 1 && left == passed &&
          (is_all_ones || (type.is_signed && right == 0)) &&
          (subject.sites().site(site).flags & kSiteTestsConstant) != 0)
        values.add_endless_wait(probe.call.operation, index);
    }
  }
}

void mine_arguments(const ClassModel& model, const Step& call, ValuePool& values) {
  for_each_value(model, call, [&](const Type& type, const Value& value) {
    if (type.kind == TypeKind::Integer) values.add_integer(value.number);
    if (type.kind == TypeKind::String) values.add_string(value.text);
  });
}

}  // namespace heddle
