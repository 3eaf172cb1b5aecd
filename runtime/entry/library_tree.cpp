// The red-black tree of std::map and std::set, on libstdc++'s nodes (Cormen et al., Introduction to
// Algorithms, chapter 13, with null leaves). The header is a red node whose parent is the root and whose
// children are the first and the last node; the root's parent is the header.
#include <cstdint>
#include <initializer_list>

#include "library.h"

namespace heddle::rt {

enum class TreeColour : uint32_t { Red, Black };

struct TreeNode {
  TreeColour colour;
  TreeNode* parent;
  TreeNode* children[2];
};

namespace {

class HookedTree {
 public:
  using Side = int;
  static constexpr Side kLeft = 0;
  static constexpr Side kRight = 1;

  explicit HookedTree(TreeNode* header = nullptr) : header_(header) {}

  TreeNode* next(TreeNode* node) const { return neighbour(node, kRight); }

  TreeNode* previous(TreeNode* node) const {
    const bool is_header = is_red(node) && parent(parent(node)) == node;
    return is_header ? child(node, kRight) : neighbour(node, kLeft);
  }

  void insert(TreeNode* node, TreeNode* under, Side side) const {
    caller_.set(node->parent, under);
    caller_.set(node->children[kLeft], nullptr);
    caller_.set(node->children[kRight], nullptr);
    paint(node, TreeColour::Red);
    caller_.set(under->children[side], node);
    if (under == header_) {
      caller_.set(header_->parent, node);
      caller_.set(header_->children[kRight], node);
    } else if (child(header_, side) == under) {
      caller_.set(header_->children[side], node);
    }
    balance_after_insert(node);
  }

  void erase(TreeNode* node) const {
    TreeNode* left = child(node, kLeft);
    TreeNode* right = child(node, kRight);
    // Nodes move, not values, so that iterators stay valid: with two children, the successor takes its place.
    TreeNode* leaving = left != nullptr && right != nullptr ? extreme(right, kLeft) : node;
    TreeNode* orphan = leaving == node && left != nullptr ? left : child(leaving, kRight);
    TreeNode* above = parent(leaving);
    const bool was_black = !is_red(leaving);
    replace(leaving, orphan);
    if (leaving != node) {
      replace(node, leaving);
      attach(leaving, kLeft, left);
      attach(leaving, kRight, child(node, kRight));
      paint(leaving, caller_.get(node->colour));
      if (above == node) above = leaving;
    }
    for (const Side side : {kLeft, kRight}) {
      if (child(header_, side) == node)
        caller_.set(header_->children[side], orphan != nullptr ? extreme(orphan, side) : above);
    }
    if (was_black) balance_after_erase(orphan, above);
  }

 private:
  static Side opposite(Side side) { return 1 - side; }

  TreeNode* parent(const TreeNode* node) const { return caller_.get(node->parent); }
  TreeNode* child(const TreeNode* node, Side side) const { return caller_.get(node->children[side]); }
  TreeNode* root() const { return parent(header_); }
  Side side_of(const TreeNode* node, const TreeNode* above) const {
    return child(above, kLeft) == node ? kLeft : kRight;
  }
  bool is_red(const TreeNode* node) const {
    return node != nullptr && caller_.get(node->colour) == TreeColour::Red;
  }
  void paint(TreeNode* node, TreeColour colour) const { caller_.set(node->colour, colour); }

  TreeNode* extreme(TreeNode* node, Side side) const {
    while (TreeNode* further = child(node, side)) node = further;
    return node;
  }

  TreeNode* neighbour(TreeNode* node, Side side) const {
    if (TreeNode* below = child(node, side)) return extreme(below, opposite(side));
    TreeNode* above = parent(node);
    while (child(above, side) == node) {
      node = above;
      above = parent(above);
    }
    // If the root is the last node, the climb passes the header and comes back down.
    return side == kRight && child(node, kRight) == above ? node : above;
  }

  void attach(TreeNode* above, Side side, TreeNode* node) const {
    caller_.set(above->children[side], node);
    if (node != nullptr) caller_.set(node->parent, above);
  }

  void replace(const TreeNode* node, TreeNode* replacement) const {
    TreeNode* above = parent(node);
    if (above != header_) return attach(above, side_of(node, above), replacement);
    caller_.set(header_->parent, replacement);
    if (replacement != nullptr) caller_.set(replacement->parent, header_);
  }

  // The node moves down to this side.
  void rotate(TreeNode* node, Side side) const {
    TreeNode* rising = child(node, opposite(side));
    attach(node, opposite(side), child(rising, side));
    replace(node, rising);
    attach(rising, side, node);
  }

  void balance_after_insert(TreeNode* node) const {
    while (node != root() && is_red(parent(node))) {
      TreeNode* above = parent(node);
      TreeNode* grandparent = parent(above);
      const Side side = side_of(above, grandparent);
      TreeNode* uncle = child(grandparent, opposite(side));
      paint(grandparent, TreeColour::Red);
      if (is_red(uncle)) {
        paint(above, TreeColour::Black);
        paint(uncle, TreeColour::Black);
        node = grandparent;
        continue;
      }
      if (side_of(node, above) != side) {
        rotate(above, side);
        above = node;
      }
      paint(above, TreeColour::Black);
      rotate(grandparent, opposite(side));
      break;
    }
    paint(root(), TreeColour::Black);
  }

  // Paths through `node`, which may be null, are one black node short.
  void balance_after_erase(TreeNode* node, TreeNode* above) const {
    while (node != root() && !is_red(node)) {
      const Side side = side_of(node, above);
      TreeNode* sibling = child(above, opposite(side));
      if (is_red(sibling)) {
        paint(sibling, TreeColour::Black);
        paint(above, TreeColour::Red);
        rotate(above, side);
        sibling = child(above, opposite(side));
      }
      if (is_red(child(sibling, kLeft)) || is_red(child(sibling, kRight)))
        return borrow_black(above, sibling, side);
      paint(sibling, TreeColour::Red);
      node = above;
      above = parent(above);
    }
    if (node != nullptr) paint(node, TreeColour::Black);
  }

  // One of the sibling's children is red.
  void borrow_black(TreeNode* above, TreeNode* sibling, Side side) const {
    if (!is_red(child(sibling, opposite(side)))) {
      rotate(sibling, opposite(side));
      sibling = parent(sibling);
    }
    paint(sibling, caller_.get(above->colour));
    paint(above, TreeColour::Black);
    paint(child(sibling, opposite(side)), TreeColour::Black);
    rotate(above, side);
  }

  CallerAccesses caller_;
  TreeNode* header_;
};

}  // namespace

HEDDLE_LIBRARY TreeNode* __heddle_library_tree_next(TreeNode* node) { return HookedTree().next(node); }

HEDDLE_LIBRARY TreeNode* __heddle_library_tree_previous(TreeNode* node) {
  return HookedTree().previous(node);
}

HEDDLE_LIBRARY void __heddle_library_tree_insert(bool to_left, TreeNode* node, TreeNode* under,
                                                 TreeNode* header) {
  HookedTree(header).insert(node, under, to_left ? HookedTree::kLeft : HookedTree::kRight);
}

HEDDLE_LIBRARY TreeNode* __heddle_library_tree_erase(TreeNode* node, TreeNode* header) {
  HookedTree(header).erase(node);
  return node;
}

}  // namespace heddle::rt
