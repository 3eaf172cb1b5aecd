// Copies of ranges of memory, which can be put back again and again.
//
// A range is either saved at once, or watched: its pages are made read-only, and the first write to one saves
// it and lifts the protection for good. So only pages that provably were never written are skipped, and no
// restore makes a system call.
#pragma once

#include <span>

#include "base/arch/x86_64/machine.h"
#include "base/mapped_array.h"

namespace heddle::rt {

class SavedMemory {
 public:
  void start();

  // It is widened to whole cache lines.
  void save(Range range);
  // From the next call of `protect` on.
  void watch(Range range);
  void protect();
  void unprotect();
  // Returns whether this fault was a first write to a watched page, which may now be repeated.
  bool note_first_write(uintptr_t address);

  void restore() const;
  // Only the written pages from this one on. Where one has been saved twice, the earlier copy counts.
  void restore_pages(size_t first) const;
  // Of what those two would change. These are sums over lines, so that neither the order of the copies nor
  // unchanged pages count.
  uint64_t hash_of_changes() const;
  uint64_t hash_of_changed_pages(size_t first) const;

  // The parts of watched pages that have been saved, in order.
  size_t page_count() const { return pages_.size(); }
  Range page(size_t index) const {
    return bytes_of(pages_.begin()[index].place, pages_.begin()[index].count);
  }
  void forget_pages();
  void clear();

  std::span<const Range> watched() const { return watched_; }

 private:
  struct Block {
    CacheLine* place;
    const CacheLine* saved;
    size_t count;
  };

  static Block copy_of(Range range, MappedArray<CacheLine>& store);
  static uint64_t hash_of_changes(std::span<const Block> blocks);

  // Short ranges are kept line by line, so that one loop restores them all without a misprediction.
  MappedArray<CacheLine*> line_places_;
  MappedArray<CacheLine> lines_;
  MappedArray<Block> blocks_;
  MappedArray<CacheLine> lines_of_blocks_;

  MappedArray<Range> watched_;
  MappedArray<Block> pages_;
  MappedArray<CacheLine> lines_of_pages_;
  bool is_protected_ = false;
};

// Likewise, for whole lines that were all zero.
uint64_t hash_of_additions(Range range);

}  // namespace heddle::rt
