// Boost.Context, on which Boost.Fiber, Boost.Coroutine2 and Asio's spawn are built.
#include "models/model.h"

namespace heddle {

LibraryModels boost_context_models() {
  static constexpr LibraryModel kModels[] = {
      {"jump_fcontext ontop_fcontext _ZN5boost7context6detail13jump_fcontext* "
       "_ZN5boost7context6detail14ontop_fcontext*",
       [](LibraryCall& call) {
         call.set_flag(kSiteIsModelled);
         call.switches_fiber();
       }},
  };
  return kModels;
}

}  // namespace heddle
