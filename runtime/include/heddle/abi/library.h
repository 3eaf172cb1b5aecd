// Library functions whose accesses no pass sees. Instrumented code calls __heddle_library_NAME in their
// place, which runtime/entry/library_*.cpp defines with the same parameters.
#pragma once

#include <string_view>

namespace heddle {

struct LibraryFunction {
  std::string_view symbol;
  std::string_view name = symbol;
};

inline constexpr LibraryFunction kLibraryFunctions[] = {
    {"bcmp", "memcmp"},
    {"bzero"},
    {"explicit_bzero", "bzero"},
    {"memchr"},
    {"memcmp"},
    {"memcpy"},
    {"memmove"},
    {"mempcpy"},
    {"memrchr"},
    {"memset"},
    {"__memcpy_chk", "memcpy_chk"},
    {"__memmove_chk", "memmove_chk"},
    {"__mempcpy_chk", "mempcpy_chk"},
    {"__memset_chk", "memset_chk"},

    {"stpcpy"},
    {"strcasecmp"},
    {"strcat"},
    {"strchr"},
    {"strcmp"},
    {"strcpy"},
    {"strcspn"},
    {"strdup"},
    {"strlen"},
    {"strncasecmp"},
    {"strncat"},
    {"strncmp"},
    {"strncpy"},
    {"strndup"},
    {"strnlen"},
    {"strpbrk"},
    {"strrchr"},
    {"strspn"},
    {"strstr"},
    {"__stpcpy_chk", "stpcpy_chk"},
    {"__strcat_chk", "strcat_chk"},
    {"__strcpy_chk", "strcpy_chk"},
    {"__strncat_chk", "strncat_chk"},
    {"__strncpy_chk", "strncpy_chk"},

    {"snprintf"},
    {"sprintf"},
    {"vsnprintf"},
    {"vsprintf"},
    {"__snprintf_chk", "snprintf_chk"},
    {"__sprintf_chk", "sprintf_chk"},
    {"__vsnprintf_chk", "vsnprintf_chk"},
    {"__vsprintf_chk", "vsprintf_chk"},

    {"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", "tree_next"},
    {"_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base", "tree_next"},
    {"_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base", "tree_previous"},
    {"_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base", "tree_previous"},
    {"_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_", "tree_insert"},
    {"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", "tree_erase"},

    {"_ZNSt8__detail15_List_node_base7_M_hookEPS0_", "list_hook"},
    {"_ZNSt8__detail15_List_node_base9_M_unhookEv", "list_unhook"},
    {"_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_", "list_transfer"},
    {"_ZNSt8__detail15_List_node_base10_M_reverseEv", "list_reverse"},
    {"_ZNSt8__detail15_List_node_base4swapERS0_S1_", "list_swap"},
};

}  // namespace heddle
