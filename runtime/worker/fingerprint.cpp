#include "worker/fingerprint.h"

#include <vector>

#include "base/arch/x86_64/machine.h"
#include "base/index_map.h"
#include "memory/heap.h"

namespace heddle::rt {
namespace {

constexpr size_t kMaxHashedWords = size_t{1} << 18;

class HeapWalk {
 public:
  uint64_t hash_from_globals() {
    for (const Module* module : instrumented_modules()) {
      for (const Range range : module->data) hash_words(range);
    }
    // The list grows as it is walked.
    for (size_t next = 0; next < blocks_.size() && words_ < kMaxHashedWords; ++next)
      hash_words(blocks_[next]);
    return hash_;
  }

 private:
  void hash_words(Range range) {
    size_t left = kMaxHashedWords;
    for (uintptr_t at = round_up(range.start, 8); at < range.end && left > 0; at += 8, --left, ++words_) {
      hash_ = mix(hash_, canonical(*pointer_to<uintptr_t>(at)));
    }
  }

  uint64_t canonical(uintptr_t word) {
    if (!in_heap(word)) return word < kAddressLimit ? layout::portable(word) : word;
    // Most pointers lead into the block that the last one did, and looking a block up is a scan.
    if (last_ == nullptr || word - last_->start() > last_->size)
      last_ = in_use(word) ? block_before(word) : nullptr;
    if (last_ == nullptr || word - last_->start() > last_->size) return word;
    if (granule_state(last_->start())[-1] == kFreedHeader) return kFreed;

    const auto [index, is_new] = ids_.insert(last_->start());
    if (is_new) blocks_.push_back({last_->start(), last_->start() + last_->size});
    return mix(mix(index, last_->size), word - last_->start());
  }

  uint64_t hash_ = 0;
  size_t words_ = 0;
  const BlockHeader* last_ = nullptr;
  IndexMap ids_;
  std::vector<Range> blocks_;
};

}  // namespace

uint64_t fingerprint_of_globals() { return HeapWalk().hash_from_globals(); }

}  // namespace heddle::rt
