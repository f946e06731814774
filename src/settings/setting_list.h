#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regard/options.h"

namespace regard {

// Both ends are allowed.
template <class T>
struct Range {
  T least, most;
};

// Typed as 90s, 10m, 1.5h, or a bare number of seconds.
struct Duration {
  double seconds = 0;
};

// Where a value came from, weakest first. `model` is a resumed run, a model to fine-tune, or the
// search that a model stores.
enum class Origin { built_in, data, model, preset, file, flag };

// One declared field. Its traits are chained to the declaration: list.add(...).from_data().
struct Setting {
  // It is chosen from the data unless something stronger states it.
  Setting& from_data() { return with(is_from_data); }
  // Two networks may differ in it and still have weights that correspond.
  Setting& tunable() { return with(is_tunable); }
  // A request to the server may set it.
  Setting& over_http() { return with(is_over_http); }
  // Where a struct serves several commands, only some may take it.
  Setting& offered_if(bool condition) { return with(is_offered, condition); }
  // It has no effect, and a user who sets it is told so, unless `is_met`.
  Setting& needs(std::string_view what, std::function<bool()> is_met);
  // The same, if `is_there`.
  Setting& yields_to(std::string_view what, std::function<bool()> is_there);

  std::string text() const;

  OptionInfo info;
  Origin origin = Origin::built_in;
  bool is_from_data = false, is_tunable = false, is_over_http = false;
  bool is_offered = true;
  std::string requirement;
  std::function<bool()> has_effect;
  std::optional<Range<double>> range;  // of a number
  std::vector<std::string> choices;    // of an enum

  void* field = nullptr;
  void (*copy)(void* to, const void* from) = nullptr;
  std::function<void(const Options::Uses&)> parse;
  std::function<Options::Uses()> print;  // no uses if the field is not set

 private:
  Setting& with(bool& trait, bool value = true) {
    trait = value;
    return *this;
  }
};

// Binds names to the fields of a typed struct, whose initial values are the defaults, and knows
// where each value came from. Flags, TOML, --help, HTTP and the model file all derive from this:
//
//   struct SearchSettings {
//     int beam_size = 5;
//     void declare(SettingList& list) {
//       list.add("beam-size", beam_size, {1, 1000}, "Hypotheses kept at each step").over_http();
//     }
//   };
//
// A number or a choice that starts outside its range stands for "not set": it shows no default and
// is left out of values(). The fields must outlive the list.
class SettingList {
 public:
  // The heading in --help of the settings that are added next.
  void group(std::string_view title) { group_ = title; }

  Setting& add(std::string_view name, bool& field, std::string_view help);
  Setting& add(std::string_view name, int& field, Range<int> range, std::string_view help);
  Setting& add(std::string_view name, double& field, Range<double> range, std::string_view help);
  Setting& add(std::string_view name, Duration& field, std::string_view help);
  Setting& add(std::string_view name, std::string& field, std::string_view placeholder,
               std::string_view help);
  // All the words of all uses.
  Setting& add(std::string_view name, std::vector<std::string>& field, std::string_view placeholder,
               std::string_view help);
  // One entry for each use: --train A B --train C gives {{A, B}, {C}}.
  Setting& add(std::string_view name, std::vector<std::vector<std::string>>& field,
               std::string_view placeholder, std::string_view help);

  // `choices` names the enum's values, in order from 0.
  template <class Enum>
  requires std::is_enum_v<Enum> Setting& add(std::string_view name, Enum& field,
                                             std::initializer_list<std::string_view> choices,
                                             std::string_view help) {
    return add_choice(
        bound(name, field, help), choices, [&field] { return static_cast<size_t>(field); },
        [&field](size_t index) { field = static_cast<Enum>(index); });
  }

  // A setting is found by its field, so a misspelt one does not compile.
  Setting& operator[](const auto& field) { return settings_[index_of(&field)]; }
  const Setting& operator[](const auto& field) const { return settings_[index_of(&field)]; }

  // Those that most people need, which the short help shows.
  void mark_common(const auto&... fields) { (((*this)[fields].info.is_common = true), ...); }

  Origin origin(const auto& field) const { return (*this)[field].origin; }
  // By the user, as a flag or in a file.
  bool is_given(const auto& field) const { return origin(field) >= Origin::file; }
  // The same, less the lines that a file from `info` has unasked: defaults, and choices from data.
  bool is_deliberate(const auto& field) const { return is_deliberate((*this)[field]); }

  // These three set only fields that have no stronger origin.
  // Refuses an unknown name or a bad value.
  void apply(const Options& options, Origin origin = Origin::flag);
  template <class T>
  void set(const T& field, const std::type_identity_t<T>& value, Origin origin) {
    assign((*this)[field], &value, origin);
  }
  // Every setting of `part`, which is a struct among the declared fields.
  template <class Part>
  void inherit(const Part& part, const Part& from_model) {
    inherit(&part, &from_model, sizeof(Part));
  }

  // For a default that depends on another setting.
  template <class T>
  void set_default(T& field, T value) {
    std::swap(field, value);
    (*this)[field].info.default_value = (*this)[field].text();
    if (origin(field) > Origin::built_in) field = value;
  }

  bool has(std::string_view name) const;
  const std::vector<Setting>& all() const { return settings_; }
  // The fields as they are now, as text that apply() reads back exactly.
  Options values() const;
  // Those of values() that the user gave.
  Options given() const;
  // Those of values() that are not tunable.
  Options structure() const;
  std::vector<OptionInfo> describe() const;
  // A warning for each deliberate setting that has no effect.
  std::vector<std::string> unused() const;

 protected:
  // `other` has the same declarations.
  void take_origins(const SettingList& other);

 private:
  template <class T>
  static Setting bound(std::string_view name, T& field, std::string_view help) {
    return {.info = {.name = std::string(name), .help = std::string(help)},
            .field = &field,
            .copy = [](void* to, const void* from) {
              *static_cast<T*>(to) = *static_cast<const T*>(from);
            }};
  }

  Setting& add_setting(Setting setting, OptionInfo::Kind kind, std::string_view placeholder);
  // A setting of one word. `set` returns false for a word that is not among the `allowed`.
  Setting& add_word(Setting setting, std::string_view placeholder, std::string allowed,
                    std::function<bool(const std::string&)> set,
                    std::function<std::optional<std::string>()> get);
  Setting& add_choice(Setting setting, std::initializer_list<std::string_view> choices,
                      std::function<size_t()> get, std::function<void(size_t)> set);
  size_t index_of(const void* field) const;
  static bool is_deliberate(const Setting& setting);
  static void assign(Setting& setting, const void* value, Origin origin);
  void inherit(const void* part, const void* from_model, size_t bytes);
  [[noreturn]] void refuse_unknown(std::string_view name) const;

  std::string group_;
  std::vector<Setting> settings_;
};

// Refuses a call without a flag that it needs. `usage` is the flag with its placeholder.
void require(bool given, std::string_view what, std::string_view usage);

// TOML and Python say "none" of a list with false. This takes such a word, or true, out of it.
std::optional<bool> take_switch(std::vector<std::string>& words);

// As they would be typed: "--a 1 --no-b".
std::string as_flags(const Options& options);

// The first name whose value differs, or that only one has.
std::optional<std::string> first_difference(const Options& a, const Options& b);

// A struct that has `void declare(SettingList&)`, with the origin of each of its fields.
template <class Settings>
class Layered : public SettingList {
 public:
  explicit Layered(Settings defaults = {}) : value_(std::move(defaults)) { value_.declare(*this); }
  // NOLINTNEXTLINE(bugprone-copy-constructor-init): a list is bound to its own fields
  Layered(const Layered& other) : Layered(other.value_) { take_origins(other); }
  Layered& operator=(const Layered&) = delete;

  Settings& operator*() { return value_; }
  const Settings& operator*() const { return value_; }
  Settings* operator->() { return &value_; }
  const Settings* operator->() const { return &value_; }

 private:
  Settings value_;
};

template <class Settings>
std::vector<OptionInfo> describe_settings() {
  return Layered<Settings>().describe();
}

template <class Settings>
Options values_of(Settings settings) {
  return Layered(std::move(settings)).values();
}

// For callers that need no origins.
template <class Settings>
Settings read_settings(const Options& options, Settings defaults = {}) {
  Layered settings(std::move(defaults));
  settings.apply(options);
  return std::move(*settings);
}

// `options` less those that the struct has.
template <class Settings>
Options without(Options options) {
  const Layered<Settings> settings;
  for (const Setting& setting : settings.all()) options.erase(setting.info.name);
  return options;
}

}  // namespace regard
