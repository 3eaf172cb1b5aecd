// The functions that glibc's manual marks MT-Unsafe for a state of their own. Each call writes to that state.
#include <grp.h>
#include <netdb.h>
#include <pwd.h>

#include <ctime>

#include "models/model.h"

namespace heddle {
namespace {

// If it returns a pointer, that is to so many bytes which the next call writes again.
void changes(LibraryCall& call, LibraryState state, llvm::StringRef name, uint64_t result_bytes = 0) {
  call.writes_state(call.state(state, name));
  if (result_bytes == 0) return;
  call.returns();
  call.writes({.value = call.result().value, .name = name}, call.bytes(result_bytes));
}

}  // namespace

LibraryModels libc_state_models() {
  using enum LibraryState;
  static constexpr LibraryModel kModels[] = {
      {"strtok", [](LibraryCall& call) { changes(call, Tokens, "strtok's position"); }},
      {"gmtime localtime",
       [](LibraryCall& call) { changes(call, Calendar, "the result of gmtime and localtime", sizeof(tm)); }},
      {"asctime ctime",
       [](LibraryCall& call) {
         changes(call, CalendarText, "the result of asctime and ctime", sizeof "Thu Jan  1 00:00:00 1970\n");
       }},
      {"ctime getdate",
       [](LibraryCall& call) { changes(call, Calendar, "the result of gmtime and localtime"); }},
      {"setenv unsetenv putenv clearenv",
       [](LibraryCall& call) { changes(call, Environment, "the environment"); }},
      {"getenv secure_getenv",
       [](LibraryCall& call) { call.reads_state(call.state(Environment, "the environment")); }},
      {"setlocale",
       [](LibraryCall& call) {
         call.reads_state(call.state(Locale, "the global locale"));
         call.writes_state(call.unless_null(1, call.state(Locale, "the global locale")));
       }},
      // While the locale stays, localeconv only stores the same values again.
      {"localeconv nl_langinfo",
       [](LibraryCall& call) { call.reads_state(call.state(Locale, "the global locale")); }},
      {"drand48 lrand48 mrand48 srand48 seed48 lcong48",
       [](LibraryCall& call) { changes(call, Random48, "drand48's state"); }},
      {"ecvt fcvt qecvt qfcvt l64a",
       [](LibraryCall& call) { changes(call, Digits, "the result of ecvt, fcvt and l64a", 1); }},
      {"lgamma lgammaf lgammal gamma gammaf gammal",
       [](LibraryCall& call) { changes(call, GammaSign, "signgam"); }},
      {"getopt getopt_long getopt_long_only __posix_getopt",
       [](LibraryCall& call) { changes(call, Options, "getopt's position"); }},
      {"hcreate hsearch hdestroy", [](LibraryCall& call) { changes(call, HashTable, "hsearch's table"); }},
      {"crypt encrypt setkey", [](LibraryCall& call) { changes(call, Crypt, "crypt's state", 1); }},
      {"mbrlen wcrtomb",
       [](LibraryCall& call) {
         call.writes_state(call.if_null(2, call.state(CharacterState, "the shift state of multibyte text")));
       }},
      {"mbrtowc mbsrtowcs wcsrtombs",
       [](LibraryCall& call) {
         call.writes_state(call.if_null(3, call.state(CharacterState, "the shift state of multibyte text")));
       }},
      {"mblen mbtowc wctomb",
       [](LibraryCall& call) { changes(call, CharacterState, "the shift state of multibyte text"); }},
      {"tmpnam",
       [](LibraryCall& call) {
         call.writes_state(call.if_null(0, call.state(TemporaryName, "the result of tmpnam")));
       }},
      {"ttyname ptsname getpass",
       [](LibraryCall& call) {
         changes(call, TerminalName, "the result of ttyname, ptsname and getpass", 1);
       }},
      {"getlogin getutent getutid getutline pututline setutent endutent utmpname getutxent getutxid "
       "getutxline pututxline setutxent endutxent",
       [](LibraryCall& call) { changes(call, Logins, "the login database"); }},
      {"getpwnam getpwuid getpwent fgetpwent setpwent endpwent",
       [](LibraryCall& call) { changes(call, Users, "the user database", sizeof(passwd)); }},
      {"getgrnam getgrgid getgrent fgetgrent setgrent endgrent",
       [](LibraryCall& call) { changes(call, Groups, "the group database", sizeof(group)); }},
      {"gethostbyname gethostbyname2 gethostbyaddr gethostent sethostent endhostent",
       [](LibraryCall& call) { changes(call, Hosts, "the host database", sizeof(hostent)); }},
      {"getnetbyname getnetbyaddr getnetent setnetent endnetent",
       [](LibraryCall& call) { changes(call, Networks, "the network database", sizeof(netent)); }},
      {"getprotobyname getprotobynumber getprotoent setprotoent endprotoent",
       [](LibraryCall& call) { changes(call, Protocols, "the protocol database", sizeof(protoent)); }},
      {"getservbyname getservbyport getservent setservent endservent",
       [](LibraryCall& call) { changes(call, Services, "the service database", sizeof(servent)); }},
      {"getmntent getfsent getfsspec getfsfile setfsent endfsent",
       [](LibraryCall& call) { changes(call, Mounts, "the table of mounts"); }},
      // Its result lies in the stream.
      {"readdir readdir64", [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(1)); }},
  };
  return kModels;
}

}  // namespace heddle
