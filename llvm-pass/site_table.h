// Builds one unit's site table, as heddle/abi/sites.h lays it out, and the constructor that registers it.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "heddle/abi/sites.h"
#include "llvm/ADT/StringMap.h"
#include "origins.h"

namespace heddle {

struct SiteDescription {
  SiteKind kind;
  int operand = -1;  // The argument that names the object, if not the instruction's subject.
  llvm::StringRef callee = {};
  uint16_t flags = 0;
  llvm::StringRef object = {};  // In place of what the source calls the operand.
};

class SiteTable {
 public:
  explicit SiteTable(llvm::Module& module);

  // Returns the site's index.
  uint32_t add(const InlineChain& chain, const SiteDescription& site);
  // Holds the id of site 0 once the unit's first constructor has run.
  llvm::GlobalVariable* first_id() const { return first_id_; }
  void emit();

 private:
  uint32_t intern(llvm::StringRef text);
  uint32_t intern_file(const llvm::DIFile* file);
  uint32_t intern_location(const InlineChain& chain);

  llvm::Module& module_;
  llvm::GlobalVariable* first_id_;
  std::vector<SiteRecord> sites_;
  std::vector<LocationRecord> locations_;
  std::string strings_;
  llvm::StringMap<uint32_t> string_offsets_;
  llvm::DenseMap<const llvm::DIFile*, uint32_t> file_offsets_;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t> location_indices_;
};

}  // namespace heddle
