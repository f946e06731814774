#include "settings/setting_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

#include "base/ascii.h"
#include "base/fail.h"

namespace regard {
namespace {

using Kind = OptionInfo::Kind;
using Word = std::optional<std::string>;

// A century: beyond any run, and within what a clock can count in nanoseconds.
constexpr double kMostSeconds = 100 * 365 * 24 * 3600.0;

OptionInfo info_of(std::string_view name, Kind kind, std::string_view placeholder,
                   std::string_view help) {
  return {.name = std::string(name),
          .kind = kind,
          .placeholder = std::string(placeholder),
          .help = std::string(help)};
}

std::optional<int> parse_integer(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Through a stream, because Apple's library has no from_chars for reals.
std::optional<double> parse_real(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  stream >> std::noskipws >> value;
  if (stream.fail() || !stream.eof() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> parse_seconds(std::string_view text) {
  const double unit = text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : 1;
  if (unit != 1 || text.ends_with('s')) text.remove_suffix(1);
  const std::optional<double> count = parse_real(text);
  if (!count) return std::nullopt;
  return *count * unit;
}

template <class T>
bool contains(Range<T> range, T value) {
  return range.least <= value && value <= range.most;
}

template <class T>
bool set_within(Range<T> range, T& field, std::optional<T> value) {
  if (!value || !contains(range, *value)) return false;
  field = *value;
  return true;
}

template <class T>
Word word_within(Range<T> range, T value) {
  return contains(range, value) ? Word(fmt::format("{}", value)) : std::nullopt;
}

// "a, b or c"
std::string either(std::span<const std::string> words) {
  if (words.size() == 1) return words.front();
  return fmt::format("{} or {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

Options::Words all_words(const Options::Uses& uses) {
  Options::Words words;
  for (const Options::Words& use : uses) words.insert(words.end(), use.begin(), use.end());
  return words;
}

}  // namespace

void SettingList::add(std::string_view name, bool& field, std::string_view help) {
  add_word(
      info_of(name, Kind::toggle, "", help), "true or false",
      [&field](const std::string& word) {
        const bool on = ascii_lower(word) == "true";
        if (!on && ascii_lower(word) != "false") return false;
        field = on;
        return true;
      },
      [&field] { return Word(field ? "true" : "false"); });
}

void SettingList::add(std::string_view name, int& field, Range<int> range, std::string_view help) {
  add_word(
      info_of(name, Kind::value, "N", help),
      fmt::format("a whole number from {} to {}", range.least, range.most),
      [&field, range](const std::string& word) {
        return set_within(range, field, parse_integer(word));
      },
      [&field, range] { return word_within(range, field); });
}

void SettingList::add(std::string_view name, double& field, Range<double> range,
                      std::string_view help) {
  add_word(
      info_of(name, Kind::value, "X", help),
      fmt::format("a number from {} to {}", range.least, range.most),
      [&field, range](const std::string& word) {
        return set_within(range, field, parse_real(word));
      },
      [&field, range] { return word_within(range, field); });
}

void SettingList::add(std::string_view name, Duration& field, std::string_view help) {
  static constexpr Range<double> kRange{0, kMostSeconds};
  add_word(
      info_of(name, Kind::value, "TIME", help), "a time such as 90s, 10m or 1.5h",
      [&field](const std::string& word) {
        return set_within(kRange, field.seconds, parse_seconds(word));
      },
      [&field] {
        return contains(kRange, field.seconds) ? Word(fmt::format("{}s", field.seconds)) : Word();
      });
  // No time at all means "no limit" or "never", which is for the help text to say.
  if (field.seconds == 0) settings_.back().info.default_value.clear();
}

void SettingList::add(std::string_view name, std::string& field, std::string_view placeholder,
                      std::string_view help) {
  add_word(
      info_of(name, Kind::value, placeholder, help), std::string(placeholder),
      [&field](const std::string& word) {
        field = word;
        return true;
      },
      [&field] { return Word(field); });
}

void SettingList::add(std::string_view name, std::vector<std::string>& field,
                      std::string_view placeholder, std::string_view help) {
  add_setting({info_of(name, Kind::list, placeholder, help),
               [&field](const Options::Uses& uses) { field = all_words(uses); },
               [&field] { return Options::Uses(1, field); }});
}

void SettingList::add(std::string_view name, std::vector<std::vector<std::string>>& field,
                      std::string_view placeholder, std::string_view help) {
  // One use with no words is how Options, and TOML's [], say "none".
  add_setting({info_of(name, Kind::list, placeholder, help),
               [&field](const Options::Uses& uses) {
                 field = uses;
                 std::erase(field, Options::Words());
               },
               [&field] { return field.empty() ? Options::Uses(1) : field; }});
}

void SettingList::add_choice(std::string_view name, std::initializer_list<std::string_view> choices,
                             std::string_view help, std::function<size_t()> get,
                             std::function<void(size_t)> set) {
  const std::vector<std::string> names(choices.begin(), choices.end());
  add_word(
      info_of(name, Kind::value, fmt::format("{}", fmt::join(names, "|")), help), either(names),
      [names, set = std::move(set)](const std::string& word) {
        for (size_t i = 0; i < names.size(); ++i) {
          if (ascii_lower(word) != ascii_lower(names[i])) continue;
          set(i);
          return true;
        }
        return false;
      },
      [names, get = std::move(get)] { return get() < names.size() ? Word(names[get()]) : Word(); });
}

void SettingList::add_word(OptionInfo info, std::string allowed,
                           std::function<bool(const std::string&)> set, std::function<Word()> get) {
  auto set_uses = [name = info.name, allowed = std::move(allowed),
                   set = std::move(set)](const Options::Uses& uses) {
    const Options::Words words = all_words(uses);
    if (words.size() != 1) {
      refuse("--{} takes one value ({}), but was given {}", name, allowed, words.size());
    }
    if (!set(words[0])) refuse("--{} must be {}, not '{}'", name, allowed, words[0]);
  };
  auto get_uses = [get = std::move(get)] {
    const Word word = get();
    return word ? Options::Uses(1, Options::Words{*word}) : Options::Uses();
  };
  add_setting({std::move(info), std::move(set_uses), std::move(get_uses)});
}

void SettingList::add_setting(Setting setting) {
  if (has(setting.info.name)) fail("the setting --{} is declared twice", setting.info.name);
  setting.info.group = group_;
  setting.info.default_value = fmt::format("{}", fmt::join(all_words(setting.get()), " "));
  settings_.push_back(std::move(setting));
}

void SettingList::apply(const Options& options) {
  for (const auto& [name, uses] : options.all()) {
    const Setting* setting = find(name);
    if (setting == nullptr) refuse_unknown(name);
    setting->set(uses);
  }
}

bool SettingList::has(std::string_view name) const { return find(name) != nullptr; }

Options SettingList::values() const {
  Options options;
  for (const Setting& setting : settings_) {
    for (Options::Words& words : setting.get()) options.add(setting.info.name, std::move(words));
  }
  return options;
}

std::vector<OptionInfo> SettingList::describe() const {
  std::vector<OptionInfo> infos;
  infos.reserve(settings_.size());
  for (const Setting& setting : settings_) infos.push_back(setting.info);
  return infos;
}

const SettingList::Setting* SettingList::find(std::string_view name) const {
  for (const Setting& setting : settings_) {
    if (setting.info.name == name) return &setting;
  }
  return nullptr;
}

void SettingList::refuse_unknown(std::string_view name) const {
  std::vector<std::string> known;
  known.reserve(settings_.size());
  for (const Setting& setting : settings_) known.push_back(setting.info.name);
  const std::string nearest = nearest_name(name, known);
  if (nearest.empty()) refuse("unknown setting --{}; --help lists the settings", name);
  refuse("unknown setting --{}; did you mean --{}?", name, nearest);
}

void require(bool given, std::string_view what, std::string_view usage) {
  if (!given) refuse("name {} with {}", what, usage);
}

void IdleFlags::needs(const std::string& flag, bool met, std::string_view requirement) {
  if (chosen_.contains(flag) && !met) {
    warnings_.push_back(fmt::format("--{} has no effect without {}", flag, requirement));
  }
}

}  // namespace regard
