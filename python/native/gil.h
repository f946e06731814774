#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace regard::python {

// Lets other threads run Python for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    enter_python([] {});
  }

  // Runs `work`, which must not throw, with the GIL and on the thread that released it.
  template <class Work>
  void briefly_holding_it(const Work& work) {
    enter_python(work);
    PyEval_SaveThread();
  }

 private:
  // Before 3.14, Python ends a daemon thread that asks for the GIL while the interpreter exits, by
  // unwinding its stack. That would abort the process, so the thread waits for the exit instead.
  struct WaitIfUnwound {
    bool returned = false;
    ~WaitIfUnwound() {
      if (returned) return;
      while (true) pause();
    }
  };

  template <class Work>
  [[gnu::noinline]] void enter_python(const Work& work) {
    WaitIfUnwound guard;
    PyEval_RestoreThread(state_);
    work();
    guard.returned = true;
  }

  PyThreadState* state_;
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

}  // namespace regard::python
