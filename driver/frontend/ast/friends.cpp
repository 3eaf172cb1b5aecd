// The functions that are no members of the class, but reach its private state.

#include <algorithm>

#include "clang/AST/DeclFriend.h"
#include "frontend/ast/context.h"

namespace heddle {

std::vector<Callee> friend_functions(Context& context) {
  const auto takes_subject = [&](const clang::ParmVarDecl* parameter) {
    return points_to_subject(context, parameter->getType());
  };
  std::vector<Callee> callees;
  for (const clang::FriendDecl* declaration : context.record->friends()) {
    clang::NamedDecl* named = declaration->getFriendDecl();
    const clang::FunctionDecl* function = named == nullptr ? nullptr : named->getAsFunction();
    if (function == nullptr || llvm::isa<clang::CXXMethodDecl>(function) || function->isDeleted()) continue;
    for (Callee callee : callees_of(context, *named)) {
      if (std::ranges::none_of(callee.function->parameters(), takes_subject)) continue;
      callee.first_parameter = takes_subject(callee.function->getParamDecl(0)) ? 1 : 0;
      callee.needs_exact_types = callee.is_friend = true;
      callees.push_back(std::move(callee));
    }
  }
  return callees;
}

}  // namespace heddle
