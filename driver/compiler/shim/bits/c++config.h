// Before C++20, libstdc++ takes std::string from its shared library, where no hook sees it. This is the
// library's own setting for instantiating std::string in the program instead, as _GLIBCXX_ASSERTIONS does.
#pragma once
#pragma GCC system_header

#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
