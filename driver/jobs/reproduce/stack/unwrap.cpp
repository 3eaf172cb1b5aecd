#include "jobs/reproduce/stack/unwrap.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "jobs/reproduce/stack/cleanup.h"
#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

struct Wrapping {
  size_t width = 0;
  bool mid_word = false;
};

bool has_location(StringRef text) {
  PastedFrame frame;
  return read_location(text.rtrim().rsplit(' ').second, frame) || read_location(text.take_back(80), frame);
}

// For a break at a blank.
bool continues(StringRef text, StringRef next) {
  next = next.ltrim();
  if (has_location(text) && text.count('(') <= text.count(')')) return false;
  if (!text.contains('(') || text.count('(') > text.count(')') || text.count('<') > text.count('>'))
    return true;
  for (const StringRef end : {" at", " in", " from", " Line", " +", "[inlined]"}) {
    if (text.ends_with(end)) return true;
  }
  const StringRef word = next.split(' ').first;
  return word == "at" || word == "const" || word == "+" || word == "Line" || word == "[inlined]" ||
         word.starts_with("(") || word.starts_with("/") || word.contains("::") || has_location(word);
}

// A terminal breaks every long line at the same column, where wrapping at blanks leaves a ragged edge.
Wrapping measure_wrapping(const std::vector<FrameLines>& frames) {
  constexpr size_t kNarrowest = 40;
  Wrapping wrapping;
  for (const FrameLines& lines : frames) wrapping.width = std::max(wrapping.width, lines[0].width);
  size_t full = 0;
  size_t ragged = 0;
  for (const FrameLines& lines : frames) {
    if (lines.size() == 1 || (&lines == &frames.back() && lines[0].width != wrapping.width)) continue;
    if (lines[0].width == wrapping.width) ++full;
    if (lines[0].width + 1 < wrapping.width && continues(lines[0].text, lines[1].text)) ++ragged;
  }
  wrapping.mid_word = wrapping.width >= kNarrowest && full > ragged;
  return wrapping;
}

bool breaks_word(StringRef text, const FrameLine& last, StringRef next, Wrapping wrapping) {
  if (last.width != wrapping.width || next.starts_with(" ") || next.starts_with("\t")) return false;
  // Even wrapping at blanks has to break a word that is longer than a line.
  const size_t word = text.size() - (text.rfind(' ') + 1) + next.split(' ').first.size();
  if (word > wrapping.width) return true;
  if (!wrapping.mid_word) return false;
  // A line that merely happens to end at the edge.
  return !next.starts_with("at ") && !text.ends_with(" at") &&
         !(text.ends_with(" in") && next.contains("::")) &&
         !(text.ends_with(" const") && next.starts_with("/"));
}

std::string unwrap_frame(const FrameLines& lines, Wrapping wrapping) {
  std::string text = lines[0].text;
  for (size_t index = 1; index < lines.size() && text.size() < kLongestPastedLine; ++index) {
    const FrameLine& last = lines[index - 1];
    const StringRef next = lines[index].text;
    if (breaks_word(text, last, next, wrapping)) {
      text += next;
    } else if ((wrapping.mid_word && last.width + 1 >= wrapping.width && !has_location(text)) ||
               continues(text, next)) {
      text += ' ';
      text += next.ltrim();
    } else {
      break;
    }
  }
  return text;
}

}  // namespace

std::vector<std::string> unwrap_frames(const std::vector<FrameLines>& frames) {
  const Wrapping wrapping = measure_wrapping(frames);
  std::vector<std::string> bodies;
  bodies.reserve(frames.size());
  for (const FrameLines& lines : frames) bodies.push_back(unwrap_frame(lines, wrapping));
  return bodies;
}

}  // namespace heddle
