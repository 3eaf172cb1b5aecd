#include "config/rules.h"

#include <algorithm>

#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

using enum RuleKind;

constexpr std::string_view kAlone = "called only before and after the threads";
constexpr std::string_view kUncalled = "not called";
constexpr std::string_view kTemplateParameter = "A template parameter";
constexpr std::string_view kLibrary = "A library's class or function";
constexpr std::string_view kSuggestion = "A method";

constexpr RuleRow kRuleTable[] = {
    {Rule::Clock, Weakens, "clock", "A result that serial runs change once time passes",
     "what the passing of time alone changed is not compared", ""},
    {Rule::Address, Weakens, "address", "A result that serial runs change once the threads' heap is moved",
     "what varies with addresses is not compared", ""},
    {Rule::Random, Weakens, "random",
     "A result that serial runs change once the threads get other random bytes",
     "what varies with random numbers is not compared", ""},
    {Rule::Unrepeatable, Weakens, "unrepeatable", "A result that differs between two equal serial runs",
     "what differs from run to run is not compared", ""},
    {Rule::Batch, Weakens, "batch",
     "A call that takes a range, returns more than a `bool` and overlaps another",
     "may take effect one element at a time", ""},
    {Rule::Token, Weakens, "token", "An argument that is constructed from the object itself",
     "no result is compared in a test whose threads call it", "--argument"},
    {Rule::TimerPeriod, Weakens, "timer", "A duration or its method, in a class with threads of its own",
     "gets 0 or 500 units, and which tasks have run by the end is not compared", "--argument",
     "period* interval repeat* every recurring", "", "until wait try"},
    {Rule::TimerNumber, Weakens, "timer", "A number there", "likewise", "--argument",
     "period interval every"},
    {Rule::TimerDue, Weakens, "timer", "A time point or its method there", "likewise", "--argument",
     "when at due start schedule", "", "until wait try"},
    {Rule::ApproximateName, Weakens, "approximate-name", "A method", "its result is not compared", "",
     "approx approximate guess", "size count length empty full"},
    {Rule::BufferResult, Weakens, "buffer-result", "A method that returns `const char*`",
     "the characters that it points to are not compared", "", "data buf* begin end ptr peek"},
    {Rule::InputPointer, Weakens, "input-pointer",
     "A method with a writable pointer or reference (the exceptions are the parameter's)",
     "what it writes through its parameter is not compared", "",
     "push add put insert enqueue set swap exchange compare cas send write register attach subscribe emplace "
     "post submit offer append assign store update merge",
     "", "out* result old prev* err* ec"},
    {Rule::SwappedPointer, Weakens, "input-pointer", "Such a method", "it is compared after all", "",
     "swap exchange compare cas"},
    {Rule::DeferredOutput, Weakens, "deferred-output", "A method of a class with threads of its own",
     "its out-parameters are not compared", "", "async submit post enqueue schedule"},
    {Rule::RepeatedCallback, Weakens, "repeated-callback", "A callback or its method",
     "the calls of its callback are not compared", "",
     "update* modify mutat* transform* compute* apply pred* cond* comp cmp compare* hash* equal* factory "
     "create* make* gen generat* supplier load* init* until wait if filter clock now alloc* free delet* "
     "destr* dtor log* error"},
    {Rule::CallingBack, Weakens, "calling-back",
     "A callback that calls a method which is not `const`, or which takes a callback",
     "no result is compared in a test where a callback calls it", ""},
    {Rule::ThrowingCallback, Weakens, "throwing-callback", "A generated callback that throws",
     "no result is compared in a test where its callback throws", "--scenario"},
    {Rule::CrossedCallbacks, Weakens, "crossed-callbacks",
     "A hang of two objects whose callbacks call each other, unless they can be called as functions, as "
     "signals can",
     "it runs callbacks under a lock; the hang that this allows is listed and fails nothing", "--scenario"},
    {Rule::HeldTask, Weakens, "held-task",
     "A call that waits for ever for a task, as it always does if the task comes last, until another call "
     "releases it",
     "it may wait for a task that another call has held back", ""},
    {Rule::SeesWaiters, Weakens, "sees-waiters",
     "A method that changes nothing, and reads what another writes before it waits",
     "its result is compared only before and after the threads", ""},
    {Rule::StaleResult, Weakens, "stale-result", "An execution with a stale load",
     "after a stale load, real time orders no calls, and one that changed nothing may have seen any state or "
     "given up",
     ""},
    {Rule::EarlyStore, Weakens, "early-store", "An execution with an early store",
     "after an early store, no result is compared", ""},

    {Rule::UnsafeName, Weakens, "unsafe-name", "A method", kAlone, "--method",
     "unsafe unsynchronized unsynchronised unsync unlocked nolock unguarded nonatomic"},
    {Rule::UnsafeComment, Weakens, "unsafe-comment", "The comment above a method", kAlone, "--method",
     "not_thread_safe not_threadsafe non_thread_safe isn_t_thread_safe not_concurrency_safe thread_unsafe"},
    {Rule::ClassComment, Weakens, "unsafe-comment",
     "A sentence above the class, or in the header of a function, that names it as `method()`", "likewise",
     "--method",
     "not_be_called_concurrently not_be_used_concurrently not_for_concurrent before_the_object_is_shared "
     "before_it_is_shared"},
    {Rule::ClassCommentExcepts, Weakens, "unsafe-comment", "Or one about threads that names it after these",
     "likewise", "--method", "apart_from except other_than"},
    {Rule::SetUpName, Weakens, "set-up",
     "A method without which another call fails, or a function with no object that writes without a lock",
     "called only before the threads start, or after they have ended", "--method", "init* setup", "",
     "is has get"},
    {Rule::TearDownName, Weakens, "set-up", "Beside such a function, one that writes without a lock",
     "likewise", "--method", "destroy fini* deinit* uninit* shutdown clean* term* dispose", "", "is has get"},
    {Rule::TearsDown, Weakens, "set-up",
     "In a C API with no destructor, a function after which another fails", "likewise", "--method"},
    {Rule::ResetsLock, Weakens, "set-up", "A method that holds no lock, and overwrites one that is in use",
     "likewise", "--method"},
    {Rule::BeforeDestructor, Weakens, "set-up", "A method without which the destructor fails", "likewise",
     ""},
    {Rule::Releases, Weakens, "release",
     "A method that writes, and takes a pointer or a struct that another has returned. If none that takes a "
     "pointer "
     "is seen or named to end it, all that write",
     "it is the last use of its handle", "--shares",
     "release free dealloc* give return back recycle destroy checkin commit publish"},
    {Rule::OwnHandle, Weakens, "own-handle",
     "A use of a handle that writes without a lock, or that no probe could make",
     "no other thread uses its handle meanwhile", "--shares"},
    {Rule::HandleKey, Weakens, "handle-key",
     "A method that takes a handle, and starts with the same parameter as the one that made it",
     "it gets the argument that the handle was made with", "--scenario"},
    {Rule::EarlyEnd, Weakens, "early-end", "A generated test",
     "a test ends once a share of its schedules in a row have shown nothing new", "--scenario"},
    {Rule::LongTeardown, Weakens, "long-teardown", "A destructor that makes more than 20,000 events",
     "only one test in twenty ends with it", "--scenario"},
    {Rule::LockedName, Weakens, "locked-name", "The end of a method that returns no `bool`", kUncalled,
     "--method", "locked"},
    {Rule::LockState, Weakens, "lock-state", "A method of a lock", kAlone, "--method",
     "locked held owner owns owned readers writers"},
    {Rule::LockName, Weakens, "lock-pair", "A method that excludes other threads",
     "a lock and its unlock are made only as one call", "", "lock trylock rdlock wrlock rlock wlock", "",
     "*unlock is free"},
    {Rule::LockClass, Weakens, "lock-pair", "Its class", "it excludes others", "", "*lock *mutex latch"},
    {Rule::LockWaits, Weakens, "lock-pair", "Its body", "likewise", "", "wait while"},
    {Rule::LockWraps, Weakens, "lock-pair", "Its body", "likewise", "", "lock", "", "guard unique scoped"},
    {Rule::TryLock, Weakens, "lock-pair", "A lock beside such a one", "likewise", "", "try trylock"},
    {Rule::TimedLock, Weakens, "lock-pair", "A lock with a time-out", "it may fail while another call runs",
     ""},
    {Rule::SharedLock, Weakens, "lock-pair", "A lock", "its critical section only reads", "",
     "shared read* rdlock rlock tryrdlock upgrad*"},
    {Rule::UnlockName, Weakens, "lock-pair", "A method that returns no `bool`", "it is an unlock", "",
     "*unlock"},
    {Rule::BeginEnd, Weakens, "begin-end", "A method that returns a pointer or an iterator", kUncalled,
     "--method", "*begin *end"},
    {Rule::Iteration, Weakens, "iteration", "`begin` and `end`",
     "a loop over the object runs beside other calls only if its iterator has a destructor, and its result "
     "is then not compared",
     "--method elements"},
    {Rule::Assignment, Weakens, "assignment", "The body of an assignment or a `swap`", kUncalled, "--method",
     "", "", "lock guard"},
    {Rule::Friend, Weakens, "friend", "The body of a friend that is no operator", kUncalled, "--method", "",
     "", "lock guard"},
    {Rule::FreeFunction, Weakens, "free-function",
     "A function that takes a class with methods, and is no friend", kUncalled, "--method"},
    {Rule::Comparator, Weakens, "comparator", "A function pointer", "no stand-in is made for it",
     "--argument", "comp* cmp equal* eq"},
    {Rule::OutsideNumber, Weakens, "outside-number",
     "A number, in a class that can reach outside the process", "no value is made up for it", "--argument",
     "pid port signum signo"},
    {Rule::OutsideHeader, Weakens, "outside-number", "A standard header that the class includes",
     "it can, as with any other library's header", "", "fstream filesystem cstdio cstdlib csignal ctime"},
    {Rule::Initialiser, Weakens, "c-initialiser", "A function of a C API, after the prefix that they share",
     "called only to make the object", "--method", "init* setup create new construct"},
    {Rule::Destroys, Weakens, "c-destructor", "A function of a C API, after the prefix that they share",
     "called only to end the object", "--method", "destroy fini deinit uninit dispose"},
    {Rule::Frees, Weakens, "c-destructor", "One that takes only the handle, if there is no such function",
     "likewise", "--method", "free delete del term* cleanup"},
    {Rule::Closes, Weakens, "c-destructor", "Likewise, if there is none of those", "likewise", "--method",
     "unref close release"},
    {Rule::Retains, Weakens, "c-reference", "A function of a C API that takes only the handle", kUncalled,
     "--method", "ref retain unref"},
    {Rule::LastEnumerator, Weakens, "last-enumerator", "The last enumerator",
     "the last enumerator is not passed", "--argument", "count num n max last size end total sentinel"},
    {Rule::DefaultArgument, Weakens, "default-argument", "The type of a parameter with a default",
     "a parameter and those after it keep their defaults", "", "allocator order location resource"},

    {Rule::Unsynchronised, Weakens, "unsynchronised",
     "In `heddle scan`, a failure of calls none of which locks or uses an atomic",
     "what fails only beside calls that do not synchronise either is not reported", ""},
    {Rule::UnsynchronisedHandle, Weakens, "unsynchronised",
     "Or one that needs such a call of a handle, in a class with threads of its own", "likewise", ""},
    {Rule::TryName, Weakens, "try-name", "In `heddle scan`, a method",
     "may fail for no reason beside another call; one that takes a value is no observation", "", "try"},
    {Rule::HandleState, Weakens, "handle-state", "In `heddle scan`, a method of a handle",
     "its result, and the calls of callbacks, are not compared while threads call the object too", ""},
    {Rule::UnlockedSetter, Weakens, "unlocked-setter",
     "In `heddle scan`, a method of several words that stores a pointer or a callback without a lock",
     "it is taken to be for set-up; what fails beside it is listed and fails nothing", "", "set"},
    {Rule::SumOfParts, Weakens, "sum-of-parts",
     "In `heddle scan`, a method that changes nothing, and computes a number or a `bool` under several locks "
     "or from "
     "several atomics",
     "its result is compared only before and after the threads", ""},
    {Rule::CapacityName, Weakens, "capacity-name",
     "In `heddle scan`, a method that takes nothing and returns a number", "its result is not compared", "",
     "capacity bucket* factor"},
    {Rule::OneProducer, Weakens, "roles", "In `heddle scan`, a queue's name or file",
     "only one thread calls the methods of a single producer or consumer", "--one-thread",
     "spsc spmc single_producer one_producer"},
    {Rule::OneConsumer, Weakens, "roles", "Likewise", "likewise", "--one-thread",
     "spsc mpsc single_consumer one_consumer"},
    {Rule::OneConsumerPeeks, Weakens, "roles", "A method there", "it is the consumer's", "--one-thread",
     "peek front release"},

    {Rule::PathString, Guesses, "path", "A string",
     "`heddle-a.invalid`, or a key if the class cannot reach outside", "--argument",
     "path file* dir directory folder host* url uri address addr endpoint command cmd device"},
    {Rule::Descriptor, Guesses, "descriptor", "An `int`, in a class that can reach outside the process",
     "a new file or socket that holds one line", "--argument", "fd sock*"},
    {Rule::KeyString, Guesses, "key", "A string or its type", "very few values, so that calls collide",
     "--argument", "key k id name topic tag label channel"},
    {Rule::KeyNumber, Guesses, "key", "A number or its type", "likewise", "--argument", "key k id"},
    {Rule::WaitLength, Guesses, "wait", "A number or its type", "a short wait", "--argument",
     "timeout* ms msec* millis* us usec* micros* ns nsec* nanos* sec secs seconds delay interval period"},
    {Rule::Deadline, Guesses, "wait", "A method with a time point", "it counts from now", "--argument",
     "until wait try"},
    {Rule::Payload, Guesses, "value", "A number or its type (the exceptions are the type's)",
     "any small number, negative ones too", "--argument", "value val item element elem t", "",
     "size uint* int*"},
    {Rule::Size, Guesses, "size", "A number or its type",
     "small and not negative; in a constructor, a power of two", "--argument",
     "size capacity cap max* limit threads workers buckets shards slots length len num n"},
    {Rule::Count, Guesses, "size", "A number", "small and not negative", "--argument",
     "count index idx i pos position offset slot bytes *power permits"},
    {Rule::NoLimit, Guesses, "no-limit", "A number that a constructor takes after a size",
     "0 too, which often means no limit", "--construct", "max* limit"},
    {Rule::Alignment, Guesses, "alignment", "A number", "8", "--argument", "align*"},
    {Rule::Flags, Guesses, "flags", "A constructor's number or its type", "mostly 0", "--argument",
     "flags uintptr"},
    {Rule::Setter, Guesses, "setter", "A method with a pointer or a callback", "null too", "--argument",
     "set* reset"},
    {Rule::CreateOption, Guesses, "create-option", "A public `bool` of a constructor's argument", "true too",
     "--construct", "create"},
    {Rule::OpaqueMaker, Guesses, "opaque-maker", "A function that returns a pointer to an undefined struct",
     "it makes such arguments", "--argument", "new create alloc make default"},
    {Rule::ArrayOrMaker, Guesses, "array", "A function of a C API that starts with a `T**` and a length",
     "it is given an array of objects", "", "", "",
     "init* setup create* new construct open make *alloc* build"},
    {Rule::Length, Guesses, "length", "A number after a pointer", "the length of an array, up to 3",
     "--argument", "n len* *len size* *size count cnt num* max* bytes nbytes nmemb sz capacity cb"},
    {Rule::LengthType, Guesses, "length", "Its type", "likewise", "--argument", "size ssize"},
    {Rule::RangeStart, Guesses, "range", "A pointer", "the start of three elements", "--argument",
     "first begin"},
    {Rule::RangeType, Guesses, "range", "Its type", "likewise", "--argument", "it iter*"},
    {Rule::OutputBuffer, Guesses, "output-buffer", "A `void*` that is no input", "a buffer to fill",
     "--argument", "out* buf* dst dest* data elem* item value"},
    {Rule::Allocator, Guesses, "allocator", "A method with a size, or a constructor's function pointer",
     "always the same size; null for the function", "--argument", "*alloc* free"},
    {Rule::UpdateFunction, Guesses, "update-function", "The first word of a method with a callback",
     "`adding(1)`, which adds to the number that it is handed", "--argument",
     "update modify mutate upsert alter edit transform", "", "handler listener observer callback hook"},
    {Rule::UpdateUnderLock, Guesses, "update-function", "A method with a callback", "likewise", "--argument",
     "with", "lock wlock", "shared read* r handler listener observer callback hook"},
    {Rule::TemplateCallable, Guesses, "template-argument", kTemplateParameter, "a callback", "",
     "f fn func* fun callable callback cb pred* visitor handler task functor op operation slot job work "
     "action "
     "lambda closure consumer factory updater listener observer invocable"},
    {Rule::TemplateIndex, Guesses, "template-argument", kTemplateParameter, "`int`", "", "index idx"},
    {Rule::TemplateIterator, Guesses, "template-argument", kTemplateParameter, "a pointer to an element", "",
     "it iter* first begin"},
    {Rule::TemplateConstIterator, Guesses, "template-argument", "Such a one", "to a constant element", "",
     "const"},
    {Rule::TemplateDuration, Guesses, "template-argument", kTemplateParameter, "milliseconds", "",
     "duration timeout rel delay interval"},
    {Rule::TemplateTimePoint, Guesses, "template-argument", kTemplateParameter, "a time point", "",
     "timepoint point deadline abs"},
    {Rule::TemplateRange, Guesses, "template-argument", kTemplateParameter, "a vector", "",
     "range container collection sequence vector"},
    {Rule::TemplateAllocator, Guesses, "template-argument", kTemplateParameter, "`std::allocator`", "",
     "alloc*"},
    {Rule::TemplateKey, Guesses, "template-argument", kTemplateParameter, "the class's key", "", "k key"},
    {Rule::TemplatePack, Guesses, "template-argument", "A method with a pack", "all of the class's arguments",
     "", "emit notify fire publish invoke dispatch trigger"},
    {Rule::TemplatePolicy, Guesses, "template-argument", "An argument of the class", "it is no element", "",
     "mutex lock allocator traits policy"},
    {Rule::TemplateMap, Guesses, "template-argument", "The class", "its second argument is the element", "",
     "map cache table"},
    {Rule::State, Guesses, "state",
     "A data member that is public or, in `heddle diff`, that both versions have",
     "its value after the threads is compared", "--exclude"},

    {Rule::SuccessName, Advises, "success-name", "An enumerator", "it is never a failure", "--may-fail",
     "ok okay succe*"},
    {Rule::Synchronises, Advises, "class-choice", "The type of a member, if no class is seen to synchronise",
     "the class is checked", "--class", "mutex atomic spinlock spin rwlock semaphore sem condition"},
    {Rule::LibraryAtomic, Advises, "class-choice", kLibrary, "it is atomic", "--class",
     "atomic sync interlocked", "", "stdio file fence synchronize"},
    {Rule::LibraryWait, Advises, "class-choice", kLibrary, "it waits or notifies", "--class",
     "cond cnd condition sem semaphore latch barrier", "", "error"},
    {Rule::LibraryLock, Advises, "class-choice", kLibrary, "it belongs to a lock", "--class",
     "mutex mtx rwlock spin spinlock lock"},
    {Rule::LibraryLocks, Advises, "class-choice", "A function of such a lock", "it locks", "--class",
     "*lock acquire"},
    {Rule::LibraryGuard, Advises, "class-choice", "The class of such a lock", "it locks for a scope",
     "--class", "lock guard locker"},
    {Rule::LibrarySetUp, Advises, "class-choice", "A function of either", "it does not synchronise",
     "--class", "init destroy new free"},
    {Rule::LibraryThread, Advises, "class-choice", "A library's class", "it is a thread", "--class",
     "thread jthread"},
    {Rule::LibraryStart, Advises, "class-choice", "A library's function", "it starts a thread", "--class",
     "pthread thrd thread async", "create new async", "key"},
    {Rule::LibraryChanges, Advises, "class-choice", "A method of a library's class", "it writes the object",
     "--class", "push pop emplace insert erase clear append assign resize reset swap splice put write flush"},
    {Rule::LibraryFills, Advises, "class-choice", "A library's function", "it writes its first argument",
     "--class", "memcpy memmove memset strcpy strncpy realloc free"},
    {Rule::AtomicAssembly, Advises, "class-choice", "Inline assembly", "it is atomic", "--class",
     "lock xchg*"},
    {Rule::SharedComment, Advises, "class-choice", "A sentence of a class's comment", "the class is checked",
     "--class",
     "thread_safe threadsafe safe_for_concurrent internal_synchronization accessed_concurrently "
     "safely_accessed_from_multiple_threads"},
    {Rule::UnsharedComment, Advises, "class-choice", "Likewise, or one that denies safety",
     "it is not checked", "--class",
     "external_synchronization external_synchronisation externally_synchronized thread_compatible"},
    {Rule::SharedAnnotation, Advises, "class-choice", "A macro in a class, in capitals",
     "the class is checked", "--class", "guarded_by locks_excluded"},
    {Rule::InternalScope, Advises, "class-choice", "A namespace or a folder, for `heddle scan`",
     "its classes are helpers", "--class", "detail details internal impl private priv"},
    {Rule::TestFolder, Advises, "class-choice", "A folder or a file, likewise", "its classes are left out",
     "--class",
     "test tests testing testsuite testutil unittest* example* sample* demo* bench* fuzz* doc docs"},
    {Rule::ForeignFolder, Advises, "class-choice", "A folder, likewise", "likewise", "--class",
     "third thirdparty rdparty vendor* extern external deps dependencies bundled contrib subprojects"},
    {Rule::MutexParameter, Advises, "class-choice", "A parameter of the class template",
     "`std::mutex` in place of `int`", "--class", "mutex lock*"},
    {Rule::HintProducer, Advises, "suggestion", kSuggestion, "suggested for one role", "--one-thread",
     "push put enqueue write send produce emplace"},
    {Rule::HintConsumer, Advises, "suggestion", kSuggestion, "suggested for the other", "--one-thread",
     "pop take dequeue read receive recv consume pull front"},
    {Rule::HintSetup, Advises, "suggestion", kSuggestion, "suggested", "--setup-only",
     "init* config* setup set reserve reset register"},
    {Rule::HintMayFail, Advises, "suggestion", kSuggestion, "suggested", "--may-fail",
     "try nonblocking weak"},
    {Rule::HintApproximate, Advises, "suggestion", kSuggestion, "suggested", "--approximate",
     "size empty count approx* available stats length"},
};

static_assert(std::ranges::all_of(kRuleTable, [](const RuleRow& row) {
  return static_cast<ptrdiff_t>(row.rule) == &row - kRuleTable;
}));

}  // namespace

std::span<const RuleRow> rule_table() { return kRuleTable; }

const RuleRow& row_of(Rule rule) { return kRuleTable[static_cast<size_t>(rule)]; }

const RuleRow& head_of(Rule rule) {
  return *std::ranges::find(kRuleTable, row_of(rule).name, &RuleRow::name);
}

std::vector<std::string> rule_names() {
  std::vector<std::string> names;
  for (const RuleRow& row : kRuleTable) {
    if (row.kind != Advises && &row == &head_of(row.rule)) names.emplace_back(row.name);
  }
  return names;
}

bool fits(Rule rule, std::string_view name) { return fits(rule, name, name); }

bool fits(Rule rule, std::string_view name, std::string_view other) {
  const RuleRow& row = row_of(rule);
  return (row.words.empty() || has_word(name, row.words)) && (row.also.empty() || has_word(name, row.also)) &&
         !has_word(other, row.unless);
}

RuleSet::RuleSet(const std::vector<std::string>& switched_off) {
  for (const RuleRow& row : kRuleTable) {
    off_.push_back(row.kind != Advises && std::ranges::any_of(switched_off, [&](const std::string& pattern) {
                     return glob_matches(pattern, row.name);
                   }));
  }
}

}  // namespace heddle
