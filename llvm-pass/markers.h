// How the compiler flags and the front-end plugin tell the pass what the IR would not.
#pragma once

namespace heddle {

// A function attribute, from -Xclang -default-function-attr: hook this function's integer comparisons.
inline constexpr char kHookComparisons[] = "heddle-comparisons";

// An annotation on each no_sanitize("thread") function. Clang drops that attribute unless ThreadSanitizer is
// on.
inline constexpr char kRacesIgnored[] = "heddle.races_ignored";

// The call that marks a method's entry, and its attribute if the first word is `this`.
inline constexpr char kEntryHook[] = "__heddle_entry";
inline constexpr char kEntryHasReceiver[] = "heddle-receiver";
// If the receiver may be a handle that another call has returned: its size.
inline constexpr char kEntryHandleSize[] = "heddle-handle-size";

// An attribute of each llvm.lifetime.end that is to get a hook.
inline constexpr char kEndsVariable[] = "heddle-ends-variable";

}  // namespace heddle
