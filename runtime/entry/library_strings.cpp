// libc's string functions. Each measures, announces, and only then does its work: another thread may have run
// during the announcement.
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "library.h"

namespace heddle::rt {
namespace {

// With the terminator, if it lies within the limit.
size_t string_bytes(const char* text, size_t limit = SIZE_MAX) {
  return limit == SIZE_MAX ? strlen(text) + 1 : std::min(strnlen(text, limit) + 1, limit);
}

void announce_string(const char* text, size_t limit = SIZE_MAX) {
  CallerAccesses().reads(text, string_bytes(text, limit));
}

// Up to and including `stop`, or all of it if the search failed.
void announce_search(const char* text, const char* stop) {
  CallerAccesses().reads(text, stop != nullptr ? stop - text + 1 : string_bytes(text));
}

void announce_comparison(const char* left, const char* right, size_t limit, bool ignore_case) {
  const auto letter = [&](unsigned char byte) { return ignore_case ? tolower(byte) : byte; };
  size_t same = 0;
  while (same < limit && left[same] != '\0' && letter(left[same]) == letter(right[same])) ++same;
  const CallerAccesses caller;
  caller.reads(left, std::min(same + 1, limit));
  caller.reads(right, std::min(same + 1, limit));
}

void announce_string_copy(char* to, const char* from) {
  announce_string(from);
  CallerAccesses().writes(to, string_bytes(from));
}

void announce_padded_copy(char* to, const char* from, size_t size) {
  announce_string(from, size);
  CallerAccesses().writes(to, size);
}

void announce_append(char* to, const char* from, size_t limit = SIZE_MAX) {
  announce_string(to);
  announce_string(from, limit);
  CallerAccesses().writes(to + strlen(to), (limit == SIZE_MAX ? strlen(from) : strnlen(from, limit)) + 1);
}

// The one announcement that comes after its access, since only then is the length known.
int announce_printed(char* to, size_t limit, int length) {
  if (length >= 0) CallerAccesses().writes(to, std::min(static_cast<size_t>(length) + 1, limit));
  return length;
}

}  // namespace

HEDDLE_LIBRARY size_t __heddle_library_strlen(const char* text) {
  announce_string(text);
  return strlen(text);
}

HEDDLE_LIBRARY size_t __heddle_library_strnlen(const char* text, size_t limit) {
  announce_string(text, limit);
  return strnlen(text, limit);
}

HEDDLE_LIBRARY char* __heddle_library_strdup(const char* text) {
  announce_string(text);
  return strdup(text);
}

HEDDLE_LIBRARY char* __heddle_library_strndup(const char* text, size_t limit) {
  announce_string(text, limit);
  return strndup(text, limit);
}

HEDDLE_LIBRARY int __heddle_library_strcmp(const char* left, const char* right) {
  announce_comparison(left, right, SIZE_MAX, /*ignore_case=*/false);
  return strcmp(left, right);
}

HEDDLE_LIBRARY int __heddle_library_strncmp(const char* left, const char* right, size_t limit) {
  announce_comparison(left, right, limit, /*ignore_case=*/false);
  return strncmp(left, right, limit);
}

HEDDLE_LIBRARY int __heddle_library_strcasecmp(const char* left, const char* right) {
  announce_comparison(left, right, SIZE_MAX, /*ignore_case=*/true);
  return strcasecmp(left, right);
}

HEDDLE_LIBRARY int __heddle_library_strncasecmp(const char* left, const char* right, size_t limit) {
  announce_comparison(left, right, limit, /*ignore_case=*/true);
  return strncasecmp(left, right, limit);
}

HEDDLE_LIBRARY const char* __heddle_library_strchr(const char* text, int letter) {
  announce_search(text, strchr(text, letter));
  return strchr(text, letter);
}

HEDDLE_LIBRARY const char* __heddle_library_strrchr(const char* text, int letter) {
  announce_string(text);
  return strrchr(text, letter);
}

HEDDLE_LIBRARY const char* __heddle_library_strstr(const char* text, const char* part) {
  announce_string(part);
  const char* found = strstr(text, part);
  CallerAccesses().reads(text, found != nullptr ? found - text + strlen(part) : string_bytes(text));
  return strstr(text, part);
}

HEDDLE_LIBRARY const char* __heddle_library_strpbrk(const char* text, const char* letters) {
  announce_string(letters);
  announce_search(text, strpbrk(text, letters));
  return strpbrk(text, letters);
}

HEDDLE_LIBRARY size_t __heddle_library_strspn(const char* text, const char* letters) {
  announce_string(letters);
  announce_search(text, text + strspn(text, letters));
  return strspn(text, letters);
}

HEDDLE_LIBRARY size_t __heddle_library_strcspn(const char* text, const char* letters) {
  announce_string(letters);
  announce_search(text, text + strcspn(text, letters));
  return strcspn(text, letters);
}

HEDDLE_LIBRARY char* __heddle_library_strcpy(char* to, const char* from) {
  announce_string_copy(to, from);
  return strcpy(to, from);
}

HEDDLE_LIBRARY char* __heddle_library_strcpy_chk(char* to, const char* from, size_t room) {
  announce_string_copy(to, from);
  return __builtin___strcpy_chk(to, from, room);
}

HEDDLE_LIBRARY char* __heddle_library_stpcpy(char* to, const char* from) {
  announce_string_copy(to, from);
  return stpcpy(to, from);
}

HEDDLE_LIBRARY char* __heddle_library_stpcpy_chk(char* to, const char* from, size_t room) {
  announce_string_copy(to, from);
  return __builtin___stpcpy_chk(to, from, room);
}

HEDDLE_LIBRARY char* __heddle_library_strncpy(char* to, const char* from, size_t limit) {
  announce_padded_copy(to, from, limit);
  return strncpy(to, from, limit);
}

HEDDLE_LIBRARY char* __heddle_library_strncpy_chk(char* to, const char* from, size_t limit, size_t room) {
  announce_padded_copy(to, from, limit);
  return __builtin___strncpy_chk(to, from, limit, room);
}

HEDDLE_LIBRARY char* __heddle_library_strcat(char* to, const char* from) {
  announce_append(to, from);
  return strcat(to, from);
}

HEDDLE_LIBRARY char* __heddle_library_strcat_chk(char* to, const char* from, size_t room) {
  announce_append(to, from);
  return __builtin___strcat_chk(to, from, room);
}

HEDDLE_LIBRARY char* __heddle_library_strncat(char* to, const char* from, size_t limit) {
  announce_append(to, from, limit);
  return strncat(to, from, limit);
}

HEDDLE_LIBRARY char* __heddle_library_strncat_chk(char* to, const char* from, size_t limit, size_t room) {
  announce_append(to, from, limit);
  return __builtin___strncat_chk(to, from, limit, room);
}

HEDDLE_LIBRARY int __heddle_library_vsprintf(char* to, const char* format, va_list values) {
  return announce_printed(to, SIZE_MAX, vsprintf(to, format, values));
}

HEDDLE_LIBRARY int __heddle_library_sprintf(char* to, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = __heddle_library_vsprintf(to, format, values);
  va_end(values);
  return length;
}

HEDDLE_LIBRARY int __heddle_library_vsnprintf(char* to, size_t limit, const char* format, va_list values) {
  return announce_printed(to, limit, vsnprintf(to, limit, format, values));
}

HEDDLE_LIBRARY int __heddle_library_snprintf(char* to, size_t limit, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = __heddle_library_vsnprintf(to, limit, format, values);
  va_end(values);
  return length;
}

HEDDLE_LIBRARY int __heddle_library_vsprintf_chk(char* to, int flag, size_t room, const char* format,
                                                 va_list values) {
  return announce_printed(to, SIZE_MAX, __builtin___vsprintf_chk(to, flag, room, format, values));
}

HEDDLE_LIBRARY int __heddle_library_sprintf_chk(char* to, int flag, size_t room, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = __heddle_library_vsprintf_chk(to, flag, room, format, values);
  va_end(values);
  return length;
}

HEDDLE_LIBRARY int __heddle_library_vsnprintf_chk(char* to, size_t limit, int flag, size_t room,
                                                  const char* format, va_list values) {
  return announce_printed(to, limit, __builtin___vsnprintf_chk(to, limit, flag, room, format, values));
}

HEDDLE_LIBRARY int __heddle_library_snprintf_chk(char* to, size_t limit, int flag, size_t room,
                                                 const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = __heddle_library_vsnprintf_chk(to, limit, flag, room, format, values);
  va_end(values);
  return length;
}

}  // namespace heddle::rt
