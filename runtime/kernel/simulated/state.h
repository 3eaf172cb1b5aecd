// All that the simulated kernel holds. It is made at an execution's first call, and lies in scratch memory.
#pragma once

#include "kernel/simulated/storage.h"
#include "world/execution.h"

namespace heddle::rt::simulated {

class OpenFile;
class Socket;
struct Mapping;
struct Node;

struct Descriptor {
  OpenFile* file = nullptr;
  bool closes_on_exec = false;
};

struct State {
  List<Descriptor> descriptors;
  List<uint32_t> objects_made;  // By thread.
  List<OpenFile*> event_polls;
  List<Socket*> bound_sockets;
  List<Mapping*> mappings;
  Node* root = nullptr;
  Node* working_folder = nullptr;
  void* free_blocks[40] = {};  // By the logarithm of their size.
  int creation_mask = -1;      // -1: that of the real process.
  uint32_t waiter_count = 0;
  bool has_changed = false;  // Since the waiters were last looked at.
  // Of the call that is being made.
  bool caller_is_instrumented = false;
  bool changes_path = false;
  long call = 0;
};

inline State& state() { return *process.simulated_kernel; }

// Ends the request, which starts again with the real kernel. The summary names the call, and this detail.
[[noreturn]] void cannot_simulate(std::string_view detail = {});

}  // namespace heddle::rt::simulated
