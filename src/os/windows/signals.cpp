#include "os/signals.h"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <set>

#include "os/files.h"
#include "os/windows/api.h"

namespace regard::os {

struct RemovalOnSignal::Entry {
  std::string path;
};

namespace {

// The handler has a thread of its own, so it may take a lock.
struct Requests {
  std::atomic<bool> are_awaited = false, have_come = false;
  std::mutex mutex;
  std::set<const RemovalOnSignal::Entry*> removals;
};

Requests& requests();

// If this returns FALSE, the system ends the process.
BOOL WINAPI on_console_event(DWORD event) {
  Requests& all = requests();
  if (all.are_awaited && !all.have_come.exchange(true)) {
    // A closing console ends the process on return, or else after five seconds.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
  }
  const std::lock_guard lock(all.mutex);
  for (const RemovalOnSignal::Entry* entry : all.removals) remove_file(entry->path);
  return FALSE;
}

// Never destroyed, since a request may come as the program ends.
Requests& requests() {
  static Requests* const all = [] {
    SetConsoleCtrlHandler(on_console_event, TRUE);
    return new Requests;
  }();
  return *all;
}

}  // namespace

bool stop_signalled() {
  requests().are_awaited = true;
  return requests().have_come;
}

void die_of_closed_pipe() { std::_Exit(EXIT_FAILURE); }

RemovalOnSignal::RemovalOnSignal(const std::string& path) : entry_(new Entry{path}) {
  const std::lock_guard lock(requests().mutex);
  requests().removals.insert(entry_);
}

RemovalOnSignal::~RemovalOnSignal() {
  const std::lock_guard lock(requests().mutex);
  requests().removals.erase(entry_);
  delete entry_;
}

}  // namespace regard::os
