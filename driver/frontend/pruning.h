// Takes out of a model what Clang could not compile. No declaration tells whether the body of a template
// compiles, so the harness is compiled, pruned and compiled again.
#pragma once

#include <map>
#include <string>

#include "frontend/harness_source.h"
#include "frontend/reader.h"

namespace heddle {

// For each owner of a line that an error leads back to, the first such error. `output` is Clang's.
std::map<LineOwner, std::string> blame(const std::string& output, const HarnessSource& source);

// Throws Error if the code was the user's own.
void prune(Reading& reading, const std::map<LineOwner, std::string>& blamed);

// Removes the first operation with this signature. It is listed as skipped, unless another guess follows it.
void drop_operation(ClassModel& model, const std::string& signature, const std::string& reason);
// Removes the operations that need a handle which nothing makes any more.
void drop_orphans(ClassModel& model);

// Whether it needs objects, and nothing is left that makes one.
bool lacks_constructor(const ClassModel& model);

// A constructor that is dropped is listed without a name.
// Throws Error, with the reasons, unless an object can be made and a method called.
void require_callable(const ClassModel& model);

}  // namespace heddle
