// Undoes what terminals, loggers, mail and web pages do to a line of text.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace heddle {

// The rest of a longer line is ignored. The longest names of real templates take a few kilobytes.
inline constexpr size_t kLongestPastedLine = size_t{64} << 10;

// Visits each line and its number, without colour codes, HTML entities, Markdown escapes, links in
// place of frame numbers, or trailing blanks.
// A line that a logger made of many, with "\n" or "#012" between them, is split again.
void for_each_clean_line(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef, size_t)> visit);

// The line without a log prefix like `prefix`, which may differ from it in its numbers and its blanks.
llvm::StringRef drop_log_prefix(llvm::StringRef line, llvm::StringRef prefix);

}  // namespace heddle
