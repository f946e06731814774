#include <array>
#include <cmath>
#include <cstdio>
#include <mutex>

#include "base/fail.h"
#include "regard/model.h"
#include "regard/regard_c.h"
#include "regard/version.h"

struct regard_model {
  regard::Model model;
};

struct regard_result {
  regard::Result result;
  mutable std::once_flag json_is_made;
  mutable std::string json;
};

struct regard_results {
  std::vector<regard_result> all;
};

namespace {

using regard::refuse;

// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 2048> last_error{};

regard_status failed(regard_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <class Call>
regard_status guarded(const Call& call) noexcept try {
  call();
  return REGARD_OK;
} catch (const regard::InputError& error) {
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

regard::Options as_options(const char* const* words) {
  regard::Options options;
  for (; words != nullptr && *words != nullptr; words += 2) {
    if (words[1] == nullptr) refuse("the option {} has no value after it", words[0]);
    options.set(words[0], words[1]);
  }
  return options;
}

std::vector<std::string> as_strings(const char* const* texts, size_t count, std::string_view name) {
  std::vector<std::string> strings(count);
  for (size_t i = 0; i < count; ++i) {
    if (given(texts, name)[i] == nullptr) refuse("{}[{}] is NULL", name, i);
    strings[i] = texts[i];
  }
  return strings;
}

template <class Owner, class Item>
const Item* item_at(const Owner* owner, std::vector<Item> Owner::*list, size_t index) {
  return owner != nullptr && index < (owner->*list).size() ? &(owner->*list)[index] : nullptr;
}

const char* c_text(const std::string* text) { return text != nullptr ? text->c_str() : nullptr; }

const regard::Result* unwrapped(const regard_result* handle) {
  return handle != nullptr ? &handle->result : nullptr;
}

const regard::Hypothesis* unwrapped(const regard_hypothesis* handle) {
  return reinterpret_cast<const regard::Hypothesis*>(handle);
}

}  // namespace

const char* regard_version() { return regard::version().data(); }  // NOLINT: it views a literal

const char* regard_last_error() { return last_error.data(); }

regard_status regard_model_load(const char* path, const char* const* options,
                                regard_model** model) {
  return make_handle(model, [&] {
    return std::make_unique<regard_model>(
        regard_model{regard::Model::load(given(path, "path"), as_options(options))});
  });
}

regard_status regard_model_from_bytes(const void* bytes, size_t size, const char* const* options,
                                      regard_model** model) {
  return make_handle(model, [&] {
    const std::string_view file(static_cast<const char*>(given(bytes, "bytes")), size);
    return std::make_unique<regard_model>(
        regard_model{regard::Model::from_bytes(file, as_options(options))});
  });
}

void regard_model_free(regard_model* model) { delete model; }

regard_status regard_translate(const regard_model* model, const char* const* sources, size_t count,
                               const char* const* options, regard_results** results) {
  return make_handle(results, [&] {
    std::vector<regard::Result> found =
        given(model, "model")
            ->model.translate(as_strings(sources, count, "sources"), as_options(options));
    auto made = std::make_unique<regard_results>(regard_results{std::vector<regard_result>(count)});
    for (size_t i = 0; i < count; ++i) made->all[i].result = std::move(found[i]);
    return made;
  });
}

void regard_results_free(regard_results* results) { delete results; }

regard_status regard_score(const regard_model* model, const char* const* sources,
                           const char* const* targets, size_t count, const char* const* options,
                           double* scores) {
  return guarded([&] {
    const std::vector<std::string> from = as_strings(sources, count, "sources");
    const std::vector<std::string> to = as_strings(targets, count, "targets");
    std::vector<regard::SourceAndTarget> pairs(count);
    for (size_t i = 0; i < count; ++i) pairs[i] = {from[i], to[i]};
    const auto found = given(model, "model")->model.score(pairs, as_options(options));
    for (size_t i = 0; i < count; ++i) given(scores, "scores")[i] = found[i].value.value_or(NAN);
  });
}

const regard_result* regard_results_at(const regard_results* results, size_t index) {
  return item_at(results, &regard_results::all, index);
}

const regard_hypothesis* regard_result_hypothesis(const regard_result* result, size_t rank) {
  return reinterpret_cast<const regard_hypothesis*>(
      item_at(unwrapped(result), &regard::Result::hypotheses, rank));
}

const char* regard_result_warning(const regard_result* result, size_t index) {
  return c_text(item_at(unwrapped(result), &regard::Result::warnings, index));
}

const char* regard_result_source_token(const regard_result* result, size_t position) {
  return c_text(item_at(unwrapped(result), &regard::Result::source_tokens, position));
}

const char* regard_result_json(const regard_result* result) {
  const regard_status status = guarded([&] {
    std::call_once(given(result, "result")->json_is_made,
                   [&] { result->json = regard::to_json(result->result); });
  });
  return status == REGARD_OK ? result->json.c_str() : nullptr;
}

const char* regard_hypothesis_text(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->text.c_str() : nullptr;
}

double regard_hypothesis_score(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->score : NAN;
}

double regard_hypothesis_log_probability(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->log_probability : NAN;
}

const char* regard_hypothesis_token(const regard_hypothesis* hypothesis, size_t index) {
  return c_text(item_at(unwrapped(hypothesis), &regard::Hypothesis::tokens, index));
}

const double* regard_hypothesis_attention(const regard_hypothesis* hypothesis, size_t token,
                                          size_t* start, size_t* count) {
  const regard::AttentionRow* row =
      item_at(unwrapped(hypothesis), &regard::Hypothesis::attention, token);
  if (start != nullptr) *start = row != nullptr ? row->start : 0;
  if (count != nullptr) *count = row != nullptr ? row->weights.size() : 0;
  return row != nullptr ? row->weights.data() : nullptr;
}
