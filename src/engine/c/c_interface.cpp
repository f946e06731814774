#include "engine/c/c_interface.h"

#include <array>
#include <cmath>
#include <cstdio>

#include "base/languages.h"
#include "regard/version.h"

namespace regard::c {
namespace {

// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 2048> last_error{};

std::vector<SourceAndTarget> as_pairs(const char* const* sources, const char* const* targets,
                                      size_t count) {
  const std::vector<std::string> from = as_strings(sources, count, "sources");
  const std::vector<std::string> to = as_strings(targets, count, "targets");
  std::vector<SourceAndTarget> pairs(count);
  for (size_t i = 0; i < count; ++i) pairs[i] = {from[i], to[i]};
  return pairs;
}

std::unique_ptr<regard_model> as_handle(const Model& model) {
  const ModelInfo& info = model.info();
  const auto text = [](bool truth) { return truth ? "true" : "false"; };
  auto handle =
      std::make_unique<regard_model>(regard_model{model,
                                                  {{"reads-tags", text(info.reads_tags)},
                                                   {"reads-pictures", text(info.reads_pictures)},
                                                   {"has-attention", text(info.has_attention)}}});
  for (const auto& [name, uses] : info.settings.all())
    handle->info[name] = info.settings.value(name);
  for (const auto& [source, target] : model.directions()) {
    std::string& list = handle->info["directions"];
    list += (list.empty() ? "" : " ") + LanguagePair{source, target}.text();
  }
  return handle;
}

template <class Owner, class Item>
const Item* item_at(const Owner* owner, std::vector<Item> Owner::*list, size_t index) {
  return owner != nullptr && index < (owner->*list).size() ? &(owner->*list)[index] : nullptr;
}

const char* c_text(const std::string* text) { return text != nullptr ? text->c_str() : nullptr; }

template <class Value>
const Value* unwrapped(const WithJson<Value>* handle) {
  return handle != nullptr ? &handle->value : nullptr;
}

const Hypothesis* unwrapped(const regard_hypothesis* handle) {
  return reinterpret_cast<const Hypothesis*>(handle);
}

template <class Value>
const char* json_of(const WithJson<Value>* handle) {
  const regard_status status = guarded([&] {
    std::call_once(given(handle, "result")->json_is_made,
                   [&] { handle->json = to_json(handle->value); });
  });
  return status == REGARD_OK ? handle->json.c_str() : nullptr;
}

}  // namespace

regard_status failed(regard_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

Options as_options(const char* const* words) {
  Options options;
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

}  // namespace regard::c

using namespace regard::c;

const char* regard_version() { return regard::version().data(); }  // NOLINT: it views a literal

const char* regard_last_error() { return last_error.data(); }

regard_status regard_model_load(const char* path, const char* const* options,
                                regard_model** model) {
  return make_handle(model, [&] {
    return as_handle(regard::Model::load(given(path, "path"), as_options(options)));
  });
}

regard_status regard_model_from_bytes(const void* bytes, size_t size, const char* const* options,
                                      regard_model** model) {
  return make_handle(model, [&] {
    const std::string_view file(static_cast<const char*>(given(bytes, "bytes")), size);
    return as_handle(regard::Model::from_bytes(file, as_options(options)));
  });
}

void regard_model_free(regard_model* model) { delete model; }

const char* regard_model_info(const regard_model* model, const char* name) {
  if (model == nullptr || name == nullptr) return nullptr;
  const auto found = model->info.find(name);
  return found != model->info.end() ? found->second.c_str() : nullptr;
}

const char* regard_model_info_name(const regard_model* model, size_t index) {
  if (model == nullptr || index >= model->info.size()) return nullptr;
  return std::next(model->info.begin(), static_cast<ptrdiff_t>(index))->first.c_str();
}

regard_status regard_translate(const regard_model* model, const char* const* sources, size_t count,
                               const char* const* options, regard_results** results) {
  return make_list(results, [&] {
    return given(model, "model")
        ->model.translate(as_strings(sources, count, "sources"), as_options(options));
  });
}

void regard_results_free(regard_results* results) { delete results; }

regard_status regard_score(const regard_model* model, const char* const* sources,
                           const char* const* targets, size_t count, const char* const* options,
                           double* scores) {
  return guarded([&] {
    const auto found =
        given(model, "model")->model.score(as_pairs(sources, targets, count), as_options(options));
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

const char* regard_result_check(const regard_result* result, size_t index) {
  return c_text(item_at(unwrapped(result), &regard::Result::checks, index));
}

const char* regard_result_source_token(const regard_result* result, size_t position) {
  return c_text(item_at(unwrapped(result), &regard::Result::source_tokens, position));
}

const char* regard_result_json(const regard_result* result) { return json_of(result); }

const char* regard_hypothesis_text(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->text.c_str() : nullptr;
}

double regard_hypothesis_score(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->score : NAN;
}

double regard_hypothesis_log_probability(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->log_probability : NAN;
}

double regard_hypothesis_confidence(const regard_hypothesis* hypothesis) {
  return hypothesis != nullptr ? unwrapped(hypothesis)->confidence : NAN;
}

const char* regard_hypothesis_origin(const regard_hypothesis* hypothesis) {
  if (hypothesis == nullptr) return nullptr;
  return unwrapped(hypothesis)->origin == regard::OutputOrigin::memory ? "memory" : "model";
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

regard_status regard_align(const regard_model* model, const regard_model* reverse,
                           const char* const* sources, const char* const* targets, size_t count,
                           const char* const* options, regard_alignments** alignments) {
  return make_list(alignments, [&] {
    if (model == nullptr && reverse == nullptr)
      return regard::align(as_pairs(sources, targets, count), as_options(options));
    return given(model, "model")
        ->model.align(as_pairs(sources, targets, count), as_options(options),
                      reverse != nullptr ? &reverse->model : nullptr);
  });
}

void regard_alignments_free(regard_alignments* alignments) { delete alignments; }

const int* regard_alignment_links(const regard_alignments* alignments, size_t pair, size_t* count) {
  static_assert(sizeof(regard::Link) == 2 * sizeof(int));
  static constexpr int kNoLinks = 0;  // NULL would end a caller's loop
  const regard::Alignment* found = unwrapped(item_at(alignments, &regard_alignments::all, pair));
  if (count != nullptr) *count = found != nullptr ? found->links.size() : 0;
  if (found == nullptr) return nullptr;
  return found->links.empty() ? &kNoLinks : &found->links.front().source;
}

const char* regard_alignment_warning(const regard_alignments* alignments, size_t pair,
                                     size_t index) {
  const regard::Alignment* found = unwrapped(item_at(alignments, &regard_alignments::all, pair));
  return c_text(item_at(found, &regard::Alignment::warnings, index));
}

const char* regard_alignment_json(const regard_alignments* alignments, size_t pair) {
  return json_of(item_at(alignments, &regard_alignments::all, pair));
}
