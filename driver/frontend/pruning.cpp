#include "frontend/pruning.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <utility>

#include "scenario/spelling.h"
#include "support/error.h"
#include "support/files.h"
#include "support/remedy.h"
#include "support/text.h"

namespace heddle {
namespace {

using FormTest = std::function<bool(const Form&)>;

// Helpers that every type shares are never at fault themselves.
bool is_generated_helper(const std::string& name) { return name.back() >= '0' && name.back() <= '9'; }

const LineOwner* owner_of_line(std::string_view diagnostic, const HarnessSource& source) {
  const std::string start = concat(kHarnessFile, ':');
  size_t line = 0;
  if (diagnostic.starts_with(start))
    std::from_chars(diagnostic.data() + start.size(), diagnostic.data() + diagnostic.size(), line);
  if (line == 0 || line > source.owners.size()) return nullptr;
  const LineOwner& owner = source.owners[line - 1];
  const bool shared = owner.kind == LineOwner::Kind::Nothing ||
                      (owner.kind == LineOwner::Kind::Helper && !is_generated_helper(owner.name));
  return shared ? nullptr : &owner;
}

// "queue.h:12: no member named 'x'", of a length that fits a list.
std::string brief_error(std::string_view diagnostic, size_t marker) {
  constexpr size_t kMaxLength = 160;
  std::string message(diagnostic.substr(diagnostic.find("error: ", marker) + 7));
  if (message.size() > kMaxLength) message = printable(message.substr(0, kMaxLength)) + "...";
  const std::string_view place = diagnostic.substr(0, diagnostic.rfind(':', marker - 1));
  return place.starts_with(kHarnessFile) ? message : concat(file_name(std::string(place)), ": ", message);
}

// False if no way to build the type is left.
bool remove_forms(Type& type, const FormTest& is_broken) {
  if (type.kind != TypeKind::Built) return true;
  std::vector<Form> kept;
  for (Form& form : type.forms) {
    if (!is_broken(form) &&
        std::ranges::all_of(form.parts, [&](Type& part) { return remove_forms(part, is_broken); }))
      kept.push_back(std::move(form));
  }
  type.forms = std::move(kept);
  // Those without weight are only for what has been learnt, or asked for.
  return std::ranges::any_of(type.forms, [](const Form& form) { return !form.is_null && form.weight > 0; });
}

void drop_at(ClassModel& model, size_t index, const std::string& reason) {
  const Operation dropped = std::move(model.operations[index]);
  model.operations.erase(model.operations.begin() + static_cast<ptrdiff_t>(index));
  if (dropped.destroys_object()) throw Error(concat("cannot destroy a ", model.name, ": ", reason));
  const bool is_of_handle = dropped.receiver != kObject && dropped.receiver != kNoResource;
  if (is_of_handle || (dropped.kind != OperationKind::Method && !dropped.constructs_object())) return;
  if (std::ranges::find(model.operations, dropped.signature, &Operation::signature) ==
      model.operations.end()) {
    model.skipped.push_back({dropped.kind == OperationKind::Constructor ? "" : dropped.name,
                             dropped.signature, reason, false, dropped.is_const});
  }
}

void drop_forms(ClassModel& model, const FormTest& is_broken, const std::string& error) {
  for (size_t index = model.operations.size(); index-- > 0;) {
    Operation& operation = model.operations[index];
    for (size_t i = 0; i < operation.parameters.size(); ++i) {
      if (remove_forms(operation.parameters[i].type, is_broken)) continue;
      if (i < operation.required) {
        drop_at(model, index, concat("cannot build a ", operation.parameters[i].type.spelling, ": ", error));
      } else {
        operation.parameters.resize(i);
      }
      break;
    }
  }
}

void drop_helper(ClassModel& model, const std::string& name, const std::string& error) {
  Helper& helper = *std::ranges::find(model.helpers, name, &Helper::name);
  if (name.starts_with("heddle_show")) {
    helper.code = concat("template <class T>\nvoid ", name, "(heddle_harness::Text&, const T&) {}");
    return;
  }
  std::vector<std::string> broken = {name};
  const auto uses_broken = [&](const std::string& code) {
    return std::ranges::any_of(broken, [&](const std::string& one) { return mentions(code, one); });
  };
  for (const Helper& other : model.helpers) {
    if (other.name != name && uses_broken(other.code)) broken.push_back(other.name);
  }
  drop_forms(model, [&](const Form& form) { return uses_broken(form.code); }, error);
  for (size_t index = model.operations.size(); index-- > 0;) {
    if (uses_broken(model.operations[index].code)) drop_at(model, index, error);
  }
}

// The call is still worth making without them.
void drop_outputs(Operation& operation) {
  operation.show.clear();
  operation.success.clear();
  operation.makes = kNoResource;
  if (operation.result != ResultKind::Void) operation.result = ResultKind::Opaque;
  for (Parameter& parameter : operation.parameters) parameter.show.clear();
}

void refuse_if_written_by_user(const Reading& reading, const Pattern& code, const std::string& what,
                               const std::string& error) {
  if (reading.written_by_user.contains(code)) throw Error(concat(what, " does not compile: ", error));
}

void prune_operation(Reading& reading, const LineOwner& owner, const std::string& error) {
  const auto operation = std::ranges::find(reading.model.operations, owner.name, &Operation::signature);
  if (operation == reading.model.operations.end()) return;
  if (owner.kind == LineOwner::Kind::Outputs) {
    drop_outputs(*operation);
  } else if (owner.kind == LineOwner::Kind::Reference) {
    drop_operation(reading.model, owner.name, "the reference class cannot make the same call: " + error);
  } else {
    const bool is_invariant = operation->kind == OperationKind::Invariant;
    refuse_if_written_by_user(reading, operation->code,
                              is_invariant ? "the invariant" : "--construct " + operation->signature, error);
    drop_operation(reading.model, owner.name, "it does not compile: " + error);
  }
}

std::string reasons_of(const ClassModel& model, bool constructors) {
  constexpr size_t kMaxListed = 12;
  std::string text;
  size_t count = 0;
  for (const UncalledMethod& method : model.skipped) {
    if (method.by_request || method.name.empty() != constructors || ++count > kMaxListed) continue;
    text += concat("\n  ", method.signature, ": ", method.reason);
  }
  return count > kMaxListed ? concat(text, "\n  and ", count - kMaxListed, " more") : text;
}

}  // namespace

std::map<LineOwner, std::string> blame(const std::string& output, const HarnessSource& source) {
  std::map<LineOwner, std::string> blamed;
  std::string error;  // Until one of its notes has led to the harness.
  for (const std::string_view line : lines_of(output)) {
    const size_t marker = std::min(line.find(": error: "), line.find(": fatal error: "));
    if (marker != std::string_view::npos) error = brief_error(line, marker);
    const LineOwner* owner = error.empty() ? nullptr : owner_of_line(line, source);
    if (owner != nullptr) blamed.emplace(*owner, std::exchange(error, ""));
  }
  return blamed;
}

void prune(Reading& reading, const std::map<LineOwner, std::string>& blamed) {
  // Operations come first in this order, while each signature still means the guess that was compiled.
  std::set<std::string> pruned;
  for (const auto& [owner, error] : blamed) {
    if (owner.kind == LineOwner::Kind::Form) {
      refuse_if_written_by_user(reading, owner.name, "an argument expression", error);
      drop_forms(reading.model, [&](const Form& form) { return form.code == owner.name; }, error);
    } else if (owner.kind == LineOwner::Kind::Helper) {
      drop_helper(reading.model, owner.name, error);
    } else if (pruned.insert(owner.name).second) {
      prune_operation(reading, owner, error);
    }
  }
  drop_orphans(reading.model);
}

void drop_operation(ClassModel& model, const std::string& signature, const std::string& reason) {
  const auto found = std::ranges::find(model.operations, signature, &Operation::signature);
  if (found != model.operations.end()) drop_at(model, found - model.operations.begin(), reason);
}

void drop_orphans(ClassModel& model) {
  for (size_t index = model.operations.size(); index-- > 0;) {
    const ResourceId handle = model.operations[index].handle();
    if (handle == kNoResource || std::ranges::count(model.operations, handle, &Operation::makes) > 0)
      continue;
    drop_at(model, index,
            concat("it needs a ", model.resources[handle].spelling,
                   ", and no method that is called returns one"));
    index = model.operations.size();
  }
}

bool lacks_constructor(const ClassModel& model) {
  return model.constructors().empty() && !model.is_singleton &&
         std::ranges::any_of(model.operations, &Operation::destroys_object);
}

void require_callable(const ClassModel& model) {
  if (lacks_constructor(model)) {
    throw RemediableError(
        Remedy{"construct", "ARGS"},
        concat("cannot construct a ", model.name, ":", reasons_of(model, true),
               "\nGive the arguments with --construct 'ARGS', or add the source that is missing."));
  }
  if (!model.methods().empty()) return;
  const std::string reasons = reasons_of(model, false);
  throw RemediableError(
      Remedy{"argument", "PARAMETER=EXPRESSION"},
      concat("no method of ", model.name,
             reasons.empty() ? " is left by --method and --exclude" : " can be called:", reasons));
}

}  // namespace heddle
