#pragma once

// The threads under every team: OpenMP's if the build has it, and otherwise our own.
namespace regard::cpu {

using ThreadBody = void (*)(const void* context, int worker, int workers);

void run_on_threads(int threads, const void* context, ThreadBody body);

// Calls body(worker, workers) on `threads` threads at once, with this one as worker 0. There may be
// fewer, as when this thread is a worker already. The body must not throw.
template <class Body>
void run_on_threads(int threads, const Body& body) {
  if (threads == 1) return body(0, 1);
  run_on_threads(threads, &body, [](const void* erased, int worker, int workers) {
    (*static_cast<const Body*>(erased))(worker, workers);
  });
}

// Told of every team of several threads, before any library can start them.
void expect_threads();

}  // namespace regard::cpu
