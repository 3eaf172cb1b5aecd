// Names the parts of a program's global variables from its debug information.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace heddle {

class GlobalNames {
 public:
  // A file that cannot be read names nothing.
  explicit GlobalNames(const std::string& program);
  ~GlobalNames();

  // The lock or the like that starts at this address in a worker: "forks[3]", "table.buckets[2].mutex".
  // Empty for any other address.
  std::string name_at(uint64_t address) const;

 private:
  struct File;
  std::unique_ptr<File> file_;
};

}  // namespace heddle
