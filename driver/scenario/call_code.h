// One call as C++, for the harness and for a saved test alike.
#pragma once

#include <string>
#include <vector>

#include "scenario/spelling.h"

namespace heddle {

struct CallArgument {
  std::string code;
  bool is_variable = true;  // If not, Parameter::is_plain lets it be passed as it stands.
};

struct CallSite {
  Receiver receiver;
  std::vector<CallArgument> arguments;
  std::string keep = {};      // If not empty: the statement that keeps what the call has made.
  bool shows = true;          // Whether to add its result to the text `out`.
  std::string is_alone = {};  // The condition under which a view may be read. Empty: never.
};

struct CallCode {
  std::string expression;
  std::vector<std::string> then;  // Statements about `result`, which the caller binds to the expression.
};

CallCode call_code(const Operation& operation, const CallSite& site);

// The receiver of a singleton's methods.
Receiver accessor_receiver(const ClassModel& model);

}  // namespace heddle
