#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/fail.h"
#include "regard/model.h"
#include "regard/regard_c.h"

// The C interface's handles, and what its functions have in common.
namespace regard::c {

template <class Value>
struct WithJson {
  Value value;
  mutable std::once_flag json_is_made;
  mutable std::string json;
};

regard_status failed(regard_status status, const char* message);
Options as_options(const char* const* words);
std::vector<std::string> as_strings(const char* const* texts, size_t count, std::string_view name);

template <class Call>
regard_status guarded(const Call& call) noexcept try {
  call();
  return REGARD_OK;
} catch (const InputError& error) {
  return failed(REGARD_BAD_INPUT, error.what());
} catch (const std::bad_alloc&) {
  return failed(REGARD_FAILURE, "out of memory; lower batch-size or beam-size");
} catch (const std::exception& error) {
  return failed(REGARD_FAILURE, error.what());
} catch (...) {
  return failed(REGARD_FAILURE, "an unknown failure");
}

template <class T>
T* given(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse("{} is NULL", name);
  return pointer;
}

// `make` returns a unique_ptr.
template <class Handle, class Make>
regard_status make_handle(Handle** handle, const Make& make) {
  return guarded([&] {
    *given(handle, "the place for the new handle") = nullptr;
    *handle = make().release();
  });
}

// `find` returns a vector of answers.
template <class Handle, class Find>
regard_status make_list(Handle** handle, const Find& find) {
  return make_handle(handle, [&] {
    auto found = find();
    auto list = std::make_unique<Handle>(Handle{decltype(Handle::all)(found.size())});
    for (size_t i = 0; i < found.size(); ++i) list->all[i].value = std::move(found[i]);
    return list;
  });
}

}  // namespace regard::c

struct regard_model {
  regard::Model model;
  std::map<std::string, std::string, std::less<>> info;
};

struct regard_result : regard::c::WithJson<regard::Result> {};

struct regard_results {
  std::vector<regard_result> all;
};

struct regard_alignments {
  std::vector<regard::c::WithJson<regard::Alignment>> all;
};
