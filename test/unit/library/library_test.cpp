// The replacements for library functions do what the library does, and announce what they touch.
#include "heddle/abi/library.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <list>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "heddle/abi/hooks.h"

namespace heddle {
namespace {

constexpr SiteId kCallSite = 7;
std::array<SiteId, 2> shadow_stack{kCallSite, kNoSite};
std::set<const char*> bytes_read;
std::set<const char*> bytes_written;

void note(std::set<const char*>& bytes, const void* address, size_t size, SiteId site) {
  EXPECT_EQ(site, kCallSite);
  EXPECT_EQ(__heddle_frame, shadow_stack.data());
  for (size_t offset = 0; offset < size; ++offset) bytes.insert(static_cast<const char*>(address) + offset);
}

template <class Result = void, class... Arguments>
Result call(const std::string& name, Arguments... arguments) {
  bytes_read.clear();
  bytes_written.clear();
  void* function = dlsym(RTLD_DEFAULT, ("__heddle_library_" + name).c_str());
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

// "..xxx..." for the announced bytes of an 8-byte buffer.
std::string marks(const std::set<const char*>& bytes, const char* buffer) {
  std::string text;
  for (int offset = 0; offset < 8; ++offset) text += bytes.contains(buffer + offset) ? 'x' : '.';
  return text;
}

template <class Pool>
void expect_changes_announced(const Pool& before, const Pool& after) {
  const auto* old_bytes = reinterpret_cast<const char*>(&before);
  const auto* new_bytes = reinterpret_cast<const char*>(&after);
  for (size_t offset = 0; offset < sizeof(Pool); ++offset) {
    if (old_bytes[offset] != new_bytes[offset]) {
      ASSERT_TRUE(bytes_written.contains(new_bytes + offset));
    }
  }
}

// Two pools go through the same steps, ours and libstdc++'s, and must keep the same links. Node 0 is a
// header.
using StdTreeNode = std::_Rb_tree_node_base;
using TreePool = std::array<StdTreeNode, 40>;

std::vector<ptrdiff_t> tree_shape(const TreePool& pool, const std::set<int>& members) {
  std::vector<ptrdiff_t> shape;
  const auto describe = [&](const StdTreeNode& node) {
    shape.push_back(node._M_color);
    for (const StdTreeNode* link : {node._M_parent, node._M_left, node._M_right}) {
      shape.push_back(link != nullptr ? link - pool.data() : -1);
    }
  };
  describe(pool[0]);
  for (const int member : members) describe(pool[member]);
  return shape;
}

// A node's key is its index.
std::pair<int, bool> insertion_point(const TreePool& pool, int key) {
  int under = 0;
  bool to_left = true;
  for (const StdTreeNode* node = pool[0]._M_parent; node != nullptr;
       node = to_left ? node->_M_left : node->_M_right) {
    under = static_cast<int>(node - pool.data());
    to_left = key < under;
  }
  return {under, to_left};
}

void expect_walks_in_order(TreePool& pool, const std::set<int>& members) {
  StdTreeNode* node = pool[0]._M_left;
  for (const int member : members) {
    ASSERT_EQ(node, &pool[member]);
    StdTreeNode* next = call<StdTreeNode*>("tree_next", node);
    ASSERT_TRUE(bytes_written.empty());
    ASSERT_EQ(call<StdTreeNode*>("tree_previous", next), node);
    node = next;
  }
  ASSERT_EQ(node, pool.data());
}

TEST(LibraryTree, KeepsTheShapeThatTheLibraryWould) {
  std::mt19937 random(1);
  for (const unsigned keys : {2, 5, 39}) {
    TreePool ours{};
    TreePool theirs{};
    for (TreePool* pool : {&ours, &theirs}) pool->front()._M_left = pool->front()._M_right = pool->data();
    std::set<int> members;
    for (int step = 0; step < 600; ++step) {
      const int key = static_cast<int>(1 + random() % keys);
      const TreePool before = ours;
      if (members.erase(key) != 0) {
        ASSERT_EQ(call<StdTreeNode*>("tree_erase", &ours[key], ours.data()), &ours[key]);
        static_cast<void>(std::_Rb_tree_rebalance_for_erase(&theirs[key], theirs[0]));
      } else {
        const auto [under, to_left] = insertion_point(ours, key);
        call("tree_insert", to_left, &ours[key], &ours[under], ours.data());
        std::_Rb_tree_insert_and_rebalance(to_left, &theirs[key], &theirs[under], theirs[0]);
        members.insert(key);
      }
      expect_changes_announced(before, ours);
      ASSERT_EQ(tree_shape(ours, members), tree_shape(theirs, members)) << "step " << step;
      expect_walks_in_order(ours, members);
    }
  }
}

using StdListNode = std::__detail::_List_node_base;
using ListPool = std::array<StdListNode, 8>;

std::list<int> ring_after(const ListPool& pool, int header) {
  std::list<int> members;
  for (const StdListNode* node = pool[header]._M_next; node != &pool[header]; node = node->_M_next) {
    EXPECT_EQ(node->_M_next->_M_prev, node);
    members.push_back(static_cast<int>(node - pool.data()));
  }
  return members;
}

TEST(LibraryList, AgreesWithStdList) {
  std::mt19937 random(1);
  ListPool pool{};  // Nodes 0 and 1 are headers.
  for (const int header : {0, 1}) pool[header] = {&pool[header], &pool[header]};
  std::array<std::list<int>, 2> lists;
  const auto pick = [&](int list) {
    return std::next(lists[list].begin(), static_cast<int>(random() % (lists[list].size() + 1)));
  };
  const auto node = [&](int list, std::list<int>::iterator at) {
    return &pool[at == lists[list].end() ? list : *at];
  };

  for (int step = 0; step < 2000; ++step) {
    const ListPool before = pool;
    const int list = static_cast<int>(random() % 2);
    const int other = 1 - list;
    const int member = static_cast<int>(2 + random() % (pool.size() - 2));
    const auto position = pick(list);
    if (const unsigned action = random() % 6; action == 0) {
      call("list_reverse", &pool[list]);
      lists[list].reverse();
    } else if (action == 1) {
      call("list_swap", &pool[list], &pool[other]);
      lists[list].swap(lists[other]);
    } else if (const auto first = pick(other); action == 2 && first != lists[other].end()) {
      call("list_transfer", node(list, position), node(other, first), &pool[other]);
      lists[list].splice(position, lists[other], first, lists[other].end());
    } else if (lists[0].remove(member) + lists[1].remove(member) != 0) {
      call("list_unhook", &pool[member]);
    } else {
      call("list_hook", &pool[member], node(list, position));
      lists[list].insert(position, member);
    }
    expect_changes_announced(before, pool);
    for (const int header : {0, 1}) ASSERT_EQ(ring_after(pool, header), lists[header]) << "step " << step;
  }
}

TEST(LibraryStrings, SearchesAnnounceOnlyWhatTheyLookAt) {
  const char text[8] = "abcde";
  EXPECT_EQ(call<size_t>("strlen", text), 5U);
  EXPECT_EQ(marks(bytes_read, text), "xxxxxx..");
  EXPECT_EQ(call<size_t>("strnlen", text, size_t{3}), 3U);
  EXPECT_EQ(marks(bytes_read, text), "xxx.....");
  EXPECT_EQ(call<const char*>("memchr", text, int{'b'}, sizeof text), text + 1);
  EXPECT_EQ(marks(bytes_read, text), "xx......");
  EXPECT_EQ(call<const char*>("memrchr", text, int{'d'}, size_t{5}), text + 3);
  EXPECT_EQ(marks(bytes_read, text), "...xx...");
  EXPECT_EQ(call<const char*>("strstr", text, "bc"), text + 1);
  EXPECT_EQ(marks(bytes_read, text), "xxx.....");
  EXPECT_LT(call<int>("strcmp", text, "abx"), 0);
  EXPECT_EQ(marks(bytes_read, text), "xxx.....");
  EXPECT_EQ(call<int>("strncasecmp", text, "ABCD", size_t{4}), 0);
  EXPECT_EQ(marks(bytes_read, text), "xxxx....");
}

TEST(LibraryStrings, CopiesAnnounceWhatTheyWrite) {
  char text[8] = {};
  call("strcpy", text, "ab");
  EXPECT_EQ(marks(bytes_written, text), "xxx.....");
  call("strncat", text, "cdef", size_t{2});
  EXPECT_EQ(marks(bytes_written, text), "..xxx...");
  EXPECT_STREQ(text, "abcd");
  call("strncpy", text, "z", size_t{6});
  EXPECT_EQ(marks(bytes_written, text), "xxxxxx..");
  call("memmove_chk", text + 4, text, size_t{2}, size_t{4});
  EXPECT_EQ(marks(bytes_read, text), "xx......");
  EXPECT_EQ(marks(bytes_written, text), "....xx..");
  EXPECT_EQ(__heddle_frame, &shadow_stack[1]);
}

TEST(Library, DefinesEveryFunctionThatThePassRedirects) {
  for (const LibraryFunction& function : kLibraryFunctions) {
    EXPECT_NE(dlsym(RTLD_DEFAULT, ("__heddle_library_" + std::string(function.name)).c_str()), nullptr)
        << function.name;
    EXPECT_NE(dlsym(RTLD_DEFAULT, std::string(function.symbol).c_str()), nullptr) << function.symbol;
  }
}

}  // namespace

}  // namespace heddle

using heddle::SiteId;

extern "C" {
SiteId* __heddle_frame = &heddle::shadow_stack[1];
void __heddle_read(const void* address, uint32_t size, SiteId site) {
  heddle::note(heddle::bytes_read, address, size, site);
}
void __heddle_write(void* address, uint32_t size, SiteId site) {
  heddle::note(heddle::bytes_written, address, size, site);
}
void __heddle_read_range(const void* address, size_t size, SiteId site) {
  heddle::note(heddle::bytes_read, address, size, site);
}
void __heddle_write_range(void* address, size_t size, SiteId site) {
  heddle::note(heddle::bytes_written, address, size, site);
}
}
