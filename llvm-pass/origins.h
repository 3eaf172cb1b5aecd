// Remembers where each instruction was written, and through which calls inlining brought it where it is.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/StringSaver.h"
#include "spelling.h"

namespace heddle {

// A function as it was before inlining, which may delete it.
struct SourceFunction {
  llvm::StringRef name;
  const llvm::DISubprogram* declaration;
  bool in_library;  // The standard library's names for things say nothing to its user.
  bool races_ignored;
};

// An address that an instruction uses: that of an access, or an argument of a call.
struct Operand {
  llvm::StringRef spelling;
  int parameter = kNoParameter;
  bool is_whole_parameter = false;
  bool is_member = false;
  bool starts_at_this = false;
};

// An instruction as it was before inlining.
struct Origin {
  const SourceFunction* function;
  const llvm::DILocation* location;
  uint64_t identity;
  llvm::SmallVector<Operand, 2> operands;
  unsigned subject;  // The operand that a call is about: its first pointer, other than a result slot.
  bool is_barrier;   // See kSiteIsBarrier.
};

// Outermost call first, the instruction itself last.
using InlineChain = llvm::SmallVector<const Origin*, 8>;

bool is_standard_library(const llvm::Function& function);

class Origins {
 public:
  explicit Origins(const llvm::Module& module);

  // Tags each instruction that may become a site.
  void tag(llvm::Function& function);
  // Notes that `copy` came from `callee` in place of `call`. Ignores instructions from elsewhere.
  void note_inlined(llvm::Instruction& copy, const llvm::Function& callee, const Origin& call);

  // Empty for an instruction without a tag.
  InlineChain chain_of(const llvm::Instruction& instruction) const;
  void remove_tag(llvm::Instruction& instruction) const;

 private:
  struct Link {
    const Origin* origin;
    uint32_t inner;  // A tag, or 0.
  };

  const Origin& describe(const llvm::Instruction& instruction, const SourceFunction& function,
                         Speller& speller);
  uint32_t tag_of(const llvm::Instruction& instruction) const;
  void set_tag(llvm::Instruction& instruction, Link link);

  unsigned metadata_kind_;
  llvm::DenseSet<const llvm::Value*> races_ignored_;
  llvm::BumpPtrAllocator allocator_;
  llvm::UniqueStringSaver strings_{allocator_};
  std::deque<SourceFunction> functions_;
  std::deque<Origin> origins_;
  std::vector<Link> links_;                      // A tag is 1 + an index.
  llvm::DenseMap<uint64_t, unsigned> ordinals_;  // Of look-alikes, in the function being tagged.
};

}  // namespace heddle
