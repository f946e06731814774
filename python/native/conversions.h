#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regard/regard.h"

// Between the library's types and the plain values that _native.pyi describes.
namespace regard::python {

namespace nb = nanobind;

inline std::string_view view_of(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

inline std::string string_of(nb::handle bytes) { return std::string(view_of(bytes)); }

template <class Convert>
auto vector_of(nb::handle items, const Convert& convert) {
  std::vector<decltype(convert(items))> converted;
  for (const nb::handle item : items) converted.push_back(convert(item));
  return converted;
}

inline Options options_of(const nb::list& flags) {
  Options options;
  for (const nb::handle flag : flags) {
    options.add(string_of(flag[0]), vector_of(flag[1], string_of));
  }
  return options;
}

inline SourceAndTarget pair_of(nb::handle pair) { return {string_of(pair[0]), string_of(pair[1])}; }

inline TrainingPair training_pair_of(nb::handle cells) {
  return {string_of(cells[0]), string_of(cells[1]),
          nb::len(cells) > 2 ? std::optional(string_of(cells[2])) : std::nullopt};
}

inline Lines lines_of(nb::handle text) {
  const nb::object lines = text[1];
  return {string_of(text[0]),
          lines.is_none() ? std::nullopt : std::optional(vector_of(lines, string_of))};
}

// The content is a view of Python's bytes.
inline Picture picture_of(nb::handle picture) {
  const nb::object content = picture[1];
  return {string_of(picture[0]),
          content.is_none() ? std::nullopt : std::optional(view_of(content))};
}

// A message may quote a file's name or a line that is not UTF-8.
inline nb::object to_python(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

inline nb::object to_python(double number) { return nb::float_(number); }

inline nb::object to_python(const Link& link) { return nb::make_tuple(link.source, link.target); }

inline nb::object to_python(const AttentionRow& row) {
  return nb::make_tuple(row.start,
                        nb::bytes(row.weights.data(), row.weights.size() * sizeof(double)));
}

template <class Item>
nb::object to_python(const std::vector<Item>& items);

template <class Value>
nb::object to_python(const std::optional<Value>& value) {
  return value ? to_python(*value) : nb::none();
}

inline nb::object to_python(const Hypothesis& found) {
  return nb::make_tuple(to_python(found.text), found.score, found.log_probability,
                        to_python(found.tokens), to_python(found.alignment),
                        to_python(found.attention), found.confidence,
                        found.origin == OutputOrigin::memory ? "memory" : "model");
}

inline nb::object to_python(const Result& result) {
  const bool has_attention = result.attention_extent != AttentionExtent::none;
  return nb::make_tuple(to_python(result.hypotheses), to_python(result.warnings),
                        has_attention ? to_python(result.source_tokens) : nb::none(),
                        result.grid_columns, to_python(result.checks));
}

inline nb::object to_python(const PairScore& score) {
  return nb::make_tuple(to_python(score.value), to_python(score.warnings));
}

inline nb::object to_python(const Alignment& alignment) {
  return nb::make_tuple(to_python(alignment.links), to_python(alignment.warnings),
                        to_python(alignment.attention), to_python(alignment.reverse_attention));
}

inline nb::object to_python(const MetricScore& score) { return to_python(score.json); }

inline nb::object to_python(const Progress& now) {
  return nb::make_tuple(now.step, now.epoch, now.fraction, now.seconds, now.seconds_left, now.loss,
                        now.target_tokens_per_second, to_python(now.unit));
}

inline nb::object info_of(const Model& model) {
  const ModelInfo& info = model.info();
  nb::dict settings;
  for (const auto& [name, uses] : info.settings.all()) {
    settings[to_python(name)] = to_python(info.settings.value(name));
  }
  nb::list directions;
  for (const auto& [source, target] : model.directions())
    directions.append(nb::make_tuple(to_python(source), to_python(target)));
  return nb::make_tuple(to_python(info.source_language), to_python(info.target_language),
                        info.reads_tags, info.reads_pictures, info.has_attention, settings,
                        nb::tuple(directions));
}

template <class Item>
nb::object to_python(const std::vector<Item>& items) {
  nb::list list;
  for (const Item& item : items) list.append(to_python(item));
  return list;
}

}  // namespace regard::python
