// The relinking of std::list, on libstdc++'s nodes: a ring through the list's own header.
#include "library.h"

namespace heddle::rt {

struct ListNode {
  ListNode* next;
  ListNode* previous;
};

namespace {

void link_nodes(const CallerAccesses& caller, ListNode* first, ListNode* second) {
  caller.set(first->next, second);
  caller.set(second->previous, first);
}

// Makes `header` the head of the nodes that surrounded `old_header`.
void adopt_ring(const CallerAccesses& caller, ListNode* header, const ListNode* old_header, ListNode ends) {
  if (ends.next == old_header) return link_nodes(caller, header, header);
  link_nodes(caller, header, ends.next);
  link_nodes(caller, ends.previous, header);
}

}  // namespace

HEDDLE_LIBRARY void __heddle_library_list_hook(ListNode* node, ListNode* position) {
  const CallerAccesses caller;
  // The node is complete before it can be reached, as in the library.
  caller.set(node->next, position);
  caller.set(node->previous, caller.get(position->previous));
  caller.set(caller.get(position->previous)->next, node);
  caller.set(position->previous, node);
}

HEDDLE_LIBRARY void __heddle_library_list_unhook(ListNode* node) {
  const CallerAccesses caller;
  ListNode* next = caller.get(node->next);
  link_nodes(caller, caller.get(node->previous), next);
}

// Moves [first, end) to just before `position`.
HEDDLE_LIBRARY void __heddle_library_list_transfer(ListNode* position, ListNode* first, ListNode* end) {
  if (position == end) return;
  const CallerAccesses caller;
  ListNode* last = caller.get(end->previous);
  link_nodes(caller, caller.get(first->previous), end);
  link_nodes(caller, caller.get(position->previous), first);
  link_nodes(caller, last, position);
}

HEDDLE_LIBRARY void __heddle_library_list_reverse(ListNode* header) {
  const CallerAccesses caller;
  ListNode* node = header;
  do {
    ListNode* next = caller.get(node->next);
    caller.set(node->next, caller.get(node->previous));
    caller.set(node->previous, next);
    node = next;
  } while (node != header);
}

HEDDLE_LIBRARY void __heddle_library_list_swap(ListNode* left, ListNode* right) {
  const CallerAccesses caller;
  const ListNode left_ends{caller.get(left->next), caller.get(left->previous)};
  const ListNode right_ends{caller.get(right->next), caller.get(right->previous)};
  adopt_ring(caller, left, right, right_ends);
  adopt_ring(caller, right, left, left_ends);
}

}  // namespace heddle::rt
