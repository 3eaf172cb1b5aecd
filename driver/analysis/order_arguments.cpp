#include "analysis/order_arguments.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <filesystem>

#include "support/files.h"
#include "support/line_patch.h"
#include "support/text.h"

namespace heddle {
namespace {

// Indexed by MemoryOrder. All have one length, so a patch moves nothing.
constexpr llvm::StringRef kOrderWords[] = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
constexpr size_t kWordLength = 7;
constexpr size_t kLongestCall = 4000;

// The standard's spellings and the compiler's.
std::optional<OrderArgument> order_at(llvm::StringRef text, size_t offset) {
  for (const llvm::StringRef prefix : {"memory_order_", "memory_order::", "__ATOMIC_"}) {
    if (!text.substr(offset).starts_with(prefix)) continue;
    const std::string word = text.substr(offset + prefix.size()).take_while(is_name_character).lower();
    if (const auto* found = llvm::find(kOrderWords, word); found != std::end(kOrderWords))
      return OrderArgument{offset + prefix.size(), static_cast<MemoryOrder>(found - kOrderWords)};
  }
  return std::nullopt;
}

// A name, a number, a comment, a literal or one other character.
size_t token_length(llvm::StringRef text) {
  static const llvm::Regex kToken(
      R"(^([[:alnum:]_][[:alnum:]_']*|/\*([^*]|\*+[^*/])*\*+/|"([^"\]|\\.)*"|'([^'\]|\\.)*'))");
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  llvm::SmallVector<llvm::StringRef> groups;
  return kToken.match(text, &groups) ? groups.front().size() : 1;
}

size_t offset_of(std::string_view source, uint32_t line, uint32_t column) {
  size_t offset = 0;
  for (; line > 1 && offset < source.size(); --line)
    offset = std::min(source.find('\n', offset), source.size() - 1) + 1;
  return std::min(offset + column - 1, source.size());
}

std::string patch_folder_of(const std::vector<std::string>& files) {
  const auto is_below_here = [](const std::string& file) { return !display_path(file).starts_with('/'); };
  if (std::ranges::all_of(files, is_below_here)) return "";
  std::string folder = parent_folder(files.front());
  for (const std::string& file : files) folder = common_folder(folder, file);
  return folder;
}

}  // namespace

std::vector<OrderArgument> order_arguments_at(std::string_view source, size_t offset) {
  const llvm::StringRef text = llvm::StringRef(source).take_front(offset + kLongestCall);
  std::vector<OrderArgument> arguments;
  for (int depth = 0; offset < text.size(); offset += token_length(text.substr(offset))) {
    const char first = text[offset];
    if (depth == 0 && llvm::StringRef(";{}=)").contains(first)) break;
    if (first == '(' || first == '{' || first == '[') ++depth;
    if ((first == ')' || first == '}' || first == ']') && --depth == 0) return arguments;
    if (depth == 1 && first == '?' && !arguments.empty()) break;
    if (const std::optional<OrderArgument> argument = depth == 1 ? order_at(text, offset) : std::nullopt)
      arguments.push_back(*argument);
  }
  return {};
}

Orders OrderedCall::with(MemoryOrder order, MemoryOrder failure) const {
  if (arguments.size() == 2) return {order, failure};
  if (order == MemoryOrder::Release) return {order, MemoryOrder::Relaxed};
  return {order, order == MemoryOrder::AcquireRelease ? MemoryOrder::Acquire : order};
}

// Empty if it cannot be read.
const std::string& OrderedCalls::source_of(const std::string& file) {
  const auto [entry, is_new] = sources_.try_emplace(file);
  if (std::error_code error; !is_new || !std::filesystem::is_regular_file(file, error)) return entry->second;
  if (const auto buffer = llvm::MemoryBuffer::getFile(file)) entry->second = (*buffer)->getBuffer();
  return entry->second;
}

// An order may be passed on by wrappers, so it is the innermost call that names the one that ran. Only
// inlined wrappers count: the site in any other is that of all its callers.
std::optional<OrderedCall> OrderedCalls::call_of(const Event& event) {
  for (const RawFrame& frame : sites_.raw_frames(event.site)) {
    if (frame.line == 0 || frame.column == 0 || origin_of(frame.function, frame.file) != Origin::User)
      continue;
    OrderedCall call = {std::string(frame.file),      frame.line, frame.column,
                        sites_.site(event.site).kind, {},         {}};
    const std::string& source = source_of(call.file);
    call.arguments = order_arguments_at(source, offset_of(source, frame.line, frame.column));
    if (call.arguments.empty()) continue;
    if (call.arguments.size() > (call.kind == SiteKind::AtomicUpdate ? 2 : 1)) break;
    const bool has_failed = call.kind == SiteKind::AtomicUpdate && event.kind == EventKind::AtomicLoad;
    const MemoryOrder written = has_failed ? call.written().failure : call.written().order;
    // The compiler makes an acquire of a consume.
    if (static_cast<MemoryOrder>(event.order) ==
        (written == MemoryOrder::Consume ? MemoryOrder::Acquire : written))
      return call;
    break;
  }
  return std::nullopt;
}

bool OrderedCalls::add(const Trace& trace) {
  const size_t known = calls_.size();
  for (const Event& event : trace.events) {
    const bool has_order = event.kind >= EventKind::AtomicLoad && event.kind <= EventKind::Fence;
    if (!has_order || static_cast<MemoryOrder>(event.order) == MemoryOrder::Sequential ||
        event.site >= is_seen_.size() || is_seen_[event.site])
      continue;
    is_seen_[event.site] = true;
    std::optional<OrderedCall> call = call_of(event);
    if (!call) continue;
    const auto is_at_call = [&](const RawFrame& frame) {
      return frame.line == call->line && frame.column == call->column && frame.file == call->file;
    };
    for (SiteId site = 1; site <= sites_.size(); ++site) {
      if (sites_.site(site).kind != call->kind || std::ranges::none_of(sites_.raw_frames(site), is_at_call))
        continue;
      call->sites.push_back(site);
      is_seen_[site] = true;
    }
    calls_.push_back(std::move(*call));
  }
  return calls_.size() > known;
}

OrderedCalls::Patch OrderedCalls::patch(const std::vector<Orders>& orders) const {
  std::map<std::string, std::string> edited;
  for (const auto& [call, wanted] : llvm::zip(calls_, orders)) {
    if (wanted == call.written()) continue;
    std::string& source = edited.try_emplace(call.file, sources_.at(call.file)).first->second;
    for (const auto& [argument, order] :
         llvm::zip(call.arguments, std::array{wanted.order, wanted.failure})) {
      const llvm::StringRef word = kOrderWords[static_cast<size_t>(order)];
      source.replace(argument.offset, kWordLength,
                     llvm::isUpper(source[argument.offset]) ? word.upper() : word.str());
    }
  }
  std::vector<std::string> files;
  for (const auto& [file, source] : edited) files.push_back(absolute_path(file));
  Patch patch = {"", patch_folder_of(files)};
  for (const auto& [file, source] : edited) {
    const std::filesystem::path path = absolute_path(file);
    patch.text +=
        line_patch(path.lexically_relative(absolute_path(".", patch.folder)), sources_.at(file), source);
  }
  return patch;
}

}  // namespace heddle
