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

// Binds names to the fields of a typed struct, whose initial values are the defaults. Flags, TOML,
// --help and the model file all derive from this one declaration:
//
//   struct SearchSettings {
//     int beam_size = 5;
//     void declare(SettingList& list) {
//       list.add("beam-size", beam_size, {1, 1000}, "Hypotheses kept at each step");
//     }
//   };
//
// A number that starts outside its range stands for "not set": it shows no default and is left
// out of values(). The fields must outlive the list.
class SettingList {
 public:
  // The heading in --help of the settings that are added next.
  void group(std::string_view title) { group_ = title; }

  void add(std::string_view name, bool& field, std::string_view help);
  void add(std::string_view name, int& field, Range<int> range, std::string_view help);
  void add(std::string_view name, double& field, Range<double> range, std::string_view help);
  void add(std::string_view name, Duration& field, std::string_view help);
  void add(std::string_view name, std::string& field, std::string_view placeholder,
           std::string_view help);
  // All the words of all uses.
  void add(std::string_view name, std::vector<std::string>& field, std::string_view placeholder,
           std::string_view help);
  // One entry for each use: --train A B --train C gives {{A, B}, {C}}.
  void add(std::string_view name, std::vector<std::vector<std::string>>& field,
           std::string_view placeholder, std::string_view help);
  // `choices` names the enum's values, in order from 0.
  template <class Enum>
  requires std::is_enum_v<Enum>
  void add(std::string_view name, Enum& field, std::initializer_list<std::string_view> choices,
           std::string_view help) {
    add_choice(
        name, choices, help, [&field] { return static_cast<size_t>(field); },
        [&field](size_t index) { field = static_cast<Enum>(index); });
  }

  // Sets the fields that `options` names. Refuses an unknown name or a bad value.
  void apply(const Options& options);
  bool has(std::string_view name) const;
  // The fields as they are now, as text that apply() reads back exactly.
  Options values() const;
  std::vector<OptionInfo> describe() const;

 private:
  struct Setting {
    OptionInfo info;
    std::function<void(const Options::Uses&)> set;
    std::function<Options::Uses()> get;  // no uses if the field is not set
  };

  void add_setting(Setting setting);
  // A setting of one word. `set` returns false for a word that is not among the `allowed`.
  void add_word(OptionInfo info, std::string allowed, std::function<bool(const std::string&)> set,
                std::function<std::optional<std::string>()> get);
  void add_choice(std::string_view name, std::initializer_list<std::string_view> choices,
                  std::string_view help, std::function<size_t()> get,
                  std::function<void(size_t)> set);
  const Setting* find(std::string_view name) const;
  [[noreturn]] void refuse_unknown(std::string_view name) const;

  std::string group_;
  std::vector<Setting> settings_;
};

// Refuses a call without a flag that it needs. `usage` is the flag with its placeholder.
void require(bool given, std::string_view what, std::string_view usage);

// Gathers a warning for each chosen setting that has no effect.
class IdleFlags {
 public:
  explicit IdleFlags(Options chosen, std::vector<std::string> earlier = {})
      : chosen_(std::move(chosen)), warnings_(std::move(earlier)) {}

  void needs(const std::string& flag, bool met, std::string_view requirement);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Options chosen_;
  std::vector<std::string> warnings_;
};

// These serve any struct that has `void declare(SettingList&)`.

template <class Settings>
std::vector<OptionInfo> describe_settings() {
  Settings settings;
  SettingList list;
  settings.declare(list);
  return list.describe();
}

template <class Settings>
Options values_of(Settings settings) {
  SettingList list;
  settings.declare(list);
  return list.values();
}

// Those of `options` that the struct has.
template <class Settings>
Options part_for(const Options& options) {
  Settings settings;
  SettingList list;
  settings.declare(list);
  Options part = options;
  for (const auto& [name, uses] : options.all()) {
    if (!list.has(name)) part.erase(name);
  }
  return part;
}

template <class Settings>
Settings read_settings(const Options& options, Settings defaults = {}) {
  SettingList list;
  defaults.declare(list);
  list.apply(options);
  return defaults;
}

}  // namespace regard
