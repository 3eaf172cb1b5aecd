// Says what an address is in the words of the source: `balance_`, `head_->next`, `slots[i].key`.
//
// It reads the IR as Clang wrote it, while each variable is still a stack slot and each member a named GEP.
#pragma once

#include <cstdint>
#include <string>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace heddle {

inline constexpr int kNoParameter = -1;

// An object in memory.
struct Place {
  std::string text;
  bool behind_pointer = false;  // `text` is a pointer to the object, not the object.
  std::string shape;            // The members and globals in `text`: what renaming a local leaves alone.
  const llvm::DIType* type = nullptr;
  int parameter = kNoParameter;  // The function's parameter through which the object is reached.
  bool starts_at_this = false;   // `text` leaves out a leading `this->`.

  std::string spelling() const;
};

// Spells the addresses of one function.
class Speller {
 public:
  explicit Speller(llvm::Function& function);

  Place place_of(const llvm::Value* address);
  // Likewise, where the address is known to mean a scalar or a library's object: not `queue` but
  // `queue.head`.
  Place scalar_at(const llvm::Value* address);

 private:
  Place compute(const llvm::Value* address);
  Place variable(const llvm::Value& storage);
  Place pointee(const llvm::LoadInst& load);
  Place member(const llvm::GetElementPtrInst& access);
  Place element(const llvm::GetElementPtrInst& access);
  Place call_result(const llvm::CallBase& call);
  Place global(const llvm::Value& address) const;
  std::string index_text(const llvm::Value* index);
  llvm::StringRef without_suffix(const llvm::GetElementPtrInst& access) const;

  const llvm::Function& function_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, const llvm::DILocalVariable*> variables_;
  llvm::DenseMap<const llvm::Value*, Place> places_;
  unsigned depth_ = 0;
};

}  // namespace heddle
