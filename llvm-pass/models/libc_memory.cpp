// The functions of libc that read or write their arguments, other than those of heddle/abi/library.h.
#include <ctime>

#include "llvm/Analysis/ValueTracking.h"
#include "models/model.h"

namespace heddle {
namespace {

// The strings that a constant format prints whole. One with a precision need not have an end.
void reads_printed(LibraryCall& call, unsigned format_index) {
  llvm::StringRef format;
  const llvm::Value* given = call.argument(format_index).value;
  if (given == nullptr || !llvm::getConstantStringInfo(given, format)) return;
  for (unsigned next = format_index + 1; !(format = format.split('%').second).empty();) {
    const size_t end = format.find_first_not_of("#0-+ '123456789.*$hlLqjzt");
    const llvm::StringRef details = format.take_front(end);
    if (end == llvm::StringRef::npos || details.contains('$')) return;
    next += details.count('*');
    if (format[end] == 's' && details.find_first_of(".l") == llvm::StringRef::npos)
      call.reads_text(call.argument(next));
    next += static_cast<unsigned>(format[end] != '%' && format[end] != 'm');
    format = format.drop_front(end + 1);
  }
}

}  // namespace

LibraryModels libc_memory_models() {
  static constexpr LibraryModel kModels[] = {
      {"atoi atol atoll atof",
       [](LibraryCall& call) { call.reads_text(call.argument(0), TextKind::Number); }},
      {"strtol strtoll strtoul strtoull strtoimax strtoumax strtof strtod strtold __isoc23_strto*",
       [](LibraryCall& call) {
         call.reads_text(call.argument(0), TextKind::Number);
         call.writes(call.argument(1), call.bytes(sizeof(char*)));
       }},
      {"puts fputs perror getenv secure_getenv unsetenv strchrnul fopen fopen64 remove sscanf "
       "__isoc99_sscanf __isoc23_sscanf strptime",
       [](LibraryCall& call) { call.reads_text(call.argument(0)); }},
      {"strcoll strverscmp setenv rename",
       [](LibraryCall& call) {
         call.reads_text(call.argument(0));
         call.reads_text(call.argument(1));
       }},
      {"printf", [](LibraryCall& call) { reads_printed(call, 0); }},
      {"fprintf dprintf sprintf asprintf syslog __printf_chk",
       [](LibraryCall& call) { reads_printed(call, 1); }},
      {"snprintf __fprintf_chk", [](LibraryCall& call) { reads_printed(call, 2); }},
      {"__sprintf_chk", [](LibraryCall& call) { reads_printed(call, 3); }},
      {"__snprintf_chk", [](LibraryCall& call) { reads_printed(call, 4); }},
      // A stream has a lock of its own, but closing it frees it.
      {"fflush fgetc getc fprintf vfprintf __fprintf_chk fscanf __isoc99_fscanf __isoc23_fscanf fseek fseeko "
       "fseeko64 ftell ftello ftello64 rewind feof ferror fileno",
       [](LibraryCall& call) { call.reads(call.argument(0), call.bytes(1)); }},
      {"fputs fputc putc ungetc", [](LibraryCall& call) { call.reads(call.argument(1), call.bytes(1)); }},
      {"fgets getline", [](LibraryCall& call) { call.reads(call.argument(2), call.bytes(1)); }},
      {"fread fwrite getdelim", [](LibraryCall& call) { call.reads(call.argument(3), call.bytes(1)); }},
      {"fclose pclose", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(1)); }},
      {"fwrite fwrite_unlocked",
       [](LibraryCall& call) { call.reads(call.argument(0), call.elements(1, 2)); }},
      // Only the start, since they may fill less than they are given.
      {"fread fread_unlocked fgets fgets_unlocked",
       [](LibraryCall& call) {
         call.returns();
         call.writes(call.if_result(call.argument(0)), call.bytes(1));
       }},
      {"strtok_r", [](LibraryCall& call) { call.writes(call.argument(2), call.bytes(sizeof(char*))); }},
      {"strsep", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(char*))); }},
      {"bcopy swab",
       [](LibraryCall& call) {
         call.reads(call.argument(0), call.count(2));
         call.writes(call.argument(1), call.count(2));
       }},
      {"qsort qsort_r", [](LibraryCall& call) { call.writes(call.argument(0), call.elements(1, 2)); }},
      {"rand_r", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(unsigned))); }},
      {"erand48 nrand48 jrand48",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(3 * sizeof(short))); }},
      {"posix_memalign", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(void*))); }},
      {"wcslen wcsdup wcsrchr",
       [](LibraryCall& call) { call.reads_text(call.argument(0), TextKind::WideString); }},
      {"wcsnlen",
       [](LibraryCall& call) { call.reads_text(call.argument(0), TextKind::WideString, call.count(1)); }},
      // Of the copy, only its start.
      {"wcscpy wcpcpy",
       [](LibraryCall& call) {
         call.reads_text(call.argument(1), TextKind::WideString);
         call.writes(call.argument(0), call.bytes(sizeof(wchar_t)));
       }},
      {"wcsncpy",
       [](LibraryCall& call) {
         call.reads_text(call.argument(1), TextKind::WideString, call.count(2));
         call.writes(call.argument(0), call.count(2, sizeof(wchar_t)));
       }},
      {"wmemset __wmemset_chk",
       [](LibraryCall& call) { call.writes(call.argument(0), call.count(2, sizeof(wchar_t))); }},
      {"wmemcpy wmempcpy wmemmove __wmemcpy_chk __wmemmove_chk",
       [](LibraryCall& call) {
         call.reads(call.argument(1), call.count(2, sizeof(wchar_t)));
         call.writes(call.argument(0), call.count(2, sizeof(wchar_t)));
       }},
      {"wmemcmp",
       [](LibraryCall& call) {
         call.reads(call.argument(0), call.count(2, sizeof(wchar_t)));
         call.reads(call.argument(1), call.count(2, sizeof(wchar_t)));
       }},
      {"time", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(time_t))); }},
      {"gettimeofday timespec_get",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(timespec))); }},
      {"clock_gettime",
       [](LibraryCall& call) { call.writes(call.argument(1), call.bytes(sizeof(timespec))); }},
      {"gmtime_r localtime_r",
       [](LibraryCall& call) {
         call.reads(call.argument(0), call.bytes(sizeof(time_t)));
         call.writes(call.argument(1), call.bytes(sizeof(tm)));
       }},
      {"mktime timegm", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(tm))); }},
      {"strftime", [](LibraryCall& call) { call.reads(call.argument(3), call.bytes(sizeof(tm))); }},
  };
  return kModels;
}

}  // namespace heddle
