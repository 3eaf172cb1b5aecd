// An error that one option of the class would cure.
#pragma once

#include <string>
#include <utility>

#include "support/error.h"

namespace heddle {

struct Remedy {
  std::string option;  // "construct"
  std::string value;   // Capitals stand for what the user must supply.

  void fields(auto& visit) { visit(option, value); }
};

class RemediableError : public Error {
 public:
  RemediableError(Remedy remedy, const std::string& message) : Error(message), remedy_(std::move(remedy)) {}

  const Remedy& remedy() const { return remedy_; }

 private:
  Remedy remedy_;
};

}  // namespace heddle
