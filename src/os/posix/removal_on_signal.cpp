#include "os/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

namespace regard::os {

// A handler may walk these at any moment, so they are reused and never freed.
struct RemovalOnSignal::Entry {
  enum class Use { none, waiting, removing };

  Entry* next = nullptr;
  std::atomic<Use> use = Use::none;
  std::string path;
  pid_t owner = 0;  // a forked child must spare its parent's files

  bool change(Use from, Use to) { return use.compare_exchange_strong(from, to); }
};

namespace {

using Entry = RemovalOnSignal::Entry;

std::atomic<Entry*> first_entry = nullptr;
std::mutex entries_mutex;  // taken by all but the signal handler
int entries_in_use = 0;

#ifdef __x86_64__
[[gnu::force_align_arg_pointer]]  // qemu 7 calls a handler with a misaligned stack
#endif
void remove_and_pass_on(int signal) {
  for (Entry* entry = first_entry; entry != nullptr; entry = entry->next) {
    entry->change(Entry::Use::waiting, Entry::Use::removing);
    if (entry->use == Entry::Use::removing && entry->owner == getpid()) unlink(entry->path.c_str());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_handlers(void (*from)(int), void (*to)(int)) {
  if (getpid() == 1) return;  // PID 1, as in a container, is not killed by an unhandled signal
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != from) continue;
    action.sa_handler = to;
    sigaction(signal, &action, nullptr);
  }
}

Entry* unused_entry() {
  for (Entry* entry = first_entry; entry != nullptr; entry = entry->next) {
    if (entry->use == Entry::Use::none) return entry;
  }
  return first_entry = new Entry{first_entry};
}

}  // namespace

RemovalOnSignal::RemovalOnSignal(const std::string& path) {
  const std::lock_guard lock(entries_mutex);
  entry_ = unused_entry();
  entry_->path = path;
  entry_->owner = getpid();
  entry_->use = Entry::Use::waiting;
  if (entries_in_use++ == 0) replace_handlers(SIG_DFL, remove_and_pass_on);
}

RemovalOnSignal::~RemovalOnSignal() {
  const std::lock_guard lock(entries_mutex);
  entry_->change(Entry::Use::waiting, Entry::Use::none);
  if (--entries_in_use == 0) replace_handlers(remove_and_pass_on, SIG_DFL);
}

}  // namespace regard::os
