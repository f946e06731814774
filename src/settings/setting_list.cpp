#include "settings/setting_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include <bit>
#include <cstdint>
#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"

namespace regard {
namespace {

using Kind = OptionInfo::Kind;
using Word = std::optional<std::string>;

// A century: beyond any run, and within what a clock can count in nanoseconds.
constexpr double kMostSeconds = 100 * 365 * 24 * 3600.0;

std::optional<int> parse_integer(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_seconds(std::string_view text) {
  const double unit = text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : 1;
  if (unit != 1 || text.ends_with('s')) text.remove_suffix(1);
  const std::optional<double> count = as_real(text);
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

std::string_view offered_name(const Setting& setting) {
  return setting.is_offered ? std::string_view(setting.info.name) : std::string_view();
}

}  // namespace

Setting& Setting::needs(std::string_view what, std::function<bool()> is_met) {
  requirement = fmt::format("without {}", what);
  has_effect = std::move(is_met);
  return *this;
}

Setting& Setting::yields_to(std::string_view what, std::function<bool()> is_there) {
  requirement = fmt::format("with {}", what);
  has_effect = std::not_fn(std::move(is_there));
  return *this;
}

std::string Setting::text() const { return fmt::format("{}", fmt::join(all_words(print()), " ")); }

Setting& SettingList::add(std::string_view name, bool& field, std::string_view help) {
  return add_word(
      bound(name, field, help), "", "true or false",
      [&field](const std::string& word) {
        const bool on = ascii_lower(word) == "true";
        if (!on && ascii_lower(word) != "false") return false;
        field = on;
        return true;
      },
      [&field] { return Word(field ? "true" : "false"); });
}

Setting& SettingList::add(std::string_view name, int& field, Range<int> range,
                          std::string_view help) {
  Setting setting = bound(name, field, help);
  setting.range = {static_cast<double>(range.least), static_cast<double>(range.most)};
  return add_word(
      std::move(setting), "N", fmt::format("a whole number from {} to {}", range.least, range.most),
      [&field, range](const std::string& word) {
        return set_within(range, field, parse_integer(word));
      },
      [&field, range] { return word_within(range, field); });
}

Setting& SettingList::add(std::string_view name, double& field, Range<double> range,
                          std::string_view help) {
  Setting setting = bound(name, field, help);
  setting.range = range;
  return add_word(
      std::move(setting), "X", fmt::format("a number from {} to {}", range.least, range.most),
      [&field, range](const std::string& word) { return set_within(range, field, as_real(word)); },
      [&field, range] { return word_within(range, field); });
}

Setting& SettingList::add(std::string_view name, Duration& field, std::string_view help) {
  static constexpr Range<double> kRange{0, kMostSeconds};
  Setting& setting = add_word(
      bound(name, field, help), "TIME", "a time such as 90s, 10m or 1.5h",
      [&field](const std::string& word) {
        return set_within(kRange, field.seconds, parse_seconds(word));
      },
      [&field] {
        return contains(kRange, field.seconds) ? Word(fmt::format("{}s", field.seconds)) : Word();
      });
  // No time at all means "no limit" or "never", which is for the help text to say.
  if (field.seconds == 0) setting.info.default_value.clear();
  return setting;
}

Setting& SettingList::add(std::string_view name, std::string& field, std::string_view placeholder,
                          std::string_view help) {
  return add_word(
      bound(name, field, help), placeholder, std::string(placeholder),
      [&field](const std::string& word) {
        field = word;
        return true;
      },
      [&field] { return Word(field); });
}

Setting& SettingList::add(std::string_view name, std::vector<std::string>& field,
                          std::string_view placeholder, std::string_view help) {
  Setting setting = bound(name, field, help);
  setting.parse = [&field](const Options::Uses& uses) { field = all_words(uses); };
  setting.print = [&field] { return Options::Uses(1, field); };
  return add_setting(std::move(setting), Kind::list, placeholder);
}

Setting& SettingList::add(std::string_view name, std::vector<std::vector<std::string>>& field,
                          std::string_view placeholder, std::string_view help) {
  Setting setting = bound(name, field, help);
  // One use with no words is how Options, and TOML's [], say "none".
  setting.parse = [&field](const Options::Uses& uses) {
    field = uses;
    std::erase(field, Options::Words());
  };
  setting.print = [&field] { return field.empty() ? Options::Uses(1) : field; };
  return add_setting(std::move(setting), Kind::list, placeholder);
}

Setting& SettingList::add_choice(Setting setting, std::initializer_list<std::string_view> choices,
                                 std::function<size_t()> get, std::function<void(size_t)> set) {
  const std::vector<std::string> names(choices.begin(), choices.end());
  setting.choices = names;
  return add_word(
      std::move(setting), fmt::format("{}", fmt::join(names, "|")), either(names),
      [names, set = std::move(set)](const std::string& word) {
        const auto found = std::ranges::find(names, ascii_lower(word));
        if (found != names.end()) set(found - names.begin());
        return found != names.end();
      },
      [names, get = std::move(get)] { return get() < names.size() ? Word(names[get()]) : Word(); });
}

Setting& SettingList::add_word(Setting setting, std::string_view placeholder, std::string allowed,
                               std::function<bool(const std::string&)> set,
                               std::function<Word()> get) {
  setting.parse = [name = setting.info.name, allowed = std::move(allowed),
                   set = std::move(set)](const Options::Uses& uses) {
    const Options::Words words = all_words(uses);
    if (words.size() != 1) {
      refuse("--{} takes one value ({}), but was given {}", name, allowed, words.size());
    }
    if (!set(words[0])) refuse("--{} must be {}, not '{}'", name, allowed, words[0]);
  };
  setting.print = [get = std::move(get)] {
    const Word word = get();
    return word ? Options::Uses(1, Options::Words{*word}) : Options::Uses();
  };
  return add_setting(std::move(setting), placeholder.empty() ? Kind::toggle : Kind::value,
                     placeholder);
}

Setting& SettingList::add_setting(Setting setting, Kind kind, std::string_view placeholder) {
  if (has(setting.info.name)) fail("the setting --{} is declared twice", setting.info.name);
  setting.info.kind = kind;
  setting.info.placeholder = placeholder;
  setting.info.group = group_;
  setting.info.default_value = setting.text();
  return settings_.emplace_back(std::move(setting));
}

void SettingList::apply(const Options& options, Origin origin) {
  for (const auto& [name, uses] : options.all()) {
    const auto setting = std::ranges::find(settings_, name, offered_name);
    if (setting == settings_.end() || name.empty()) refuse_unknown(name);
    if (setting->origin > origin) continue;
    setting->parse(uses);
    setting->origin = origin;
  }
}

void SettingList::assign(Setting& setting, const void* value, Origin origin) {
  if (setting.origin > origin) return;
  setting.copy(setting.field, value);
  setting.origin = origin;
}

void SettingList::inherit(const void* part, const void* from_model, size_t bytes) {
  for (Setting& setting : settings_) {
    const uintptr_t offset =
        std::bit_cast<uintptr_t>(setting.field) - std::bit_cast<uintptr_t>(part);
    if (offset < bytes)
      assign(setting, static_cast<const char*>(from_model) + offset, Origin::model);
  }
}

void SettingList::take_origins(const SettingList& other) {
  for (size_t i = 0; i < settings_.size(); ++i) {
    settings_[i].origin = other.settings_[i].origin;
    settings_[i].info = other.settings_[i].info;
  }
}

size_t SettingList::index_of(const void* field) const {
  const auto found = std::ranges::find(settings_, field, &Setting::field);
  if (found == settings_.end()) fail("a field that was never declared is used as a setting");
  return found - settings_.begin();
}

bool SettingList::is_deliberate(const Setting& setting) {
  const bool is_news = !setting.is_from_data && setting.text() != setting.info.default_value;
  return setting.origin == Origin::flag || (setting.origin == Origin::file && is_news);
}

bool SettingList::has(std::string_view name) const {
  return std::ranges::count(settings_, name, offered_name) > 0;
}

Options SettingList::values() const {
  Options options;
  for (const Setting& setting : settings_) {
    for (Options::Words& words : setting.print()) options.add(setting.info.name, std::move(words));
  }
  return options;
}

Options SettingList::given() const {
  Options options = values();
  for (const Setting& setting : settings_) {
    if (setting.origin < Origin::file) options.erase(setting.info.name);
  }
  return options;
}

Options SettingList::structure() const {
  Options options = values();
  for (const Setting& setting : settings_) {
    if (setting.is_tunable) options.erase(setting.info.name);
  }
  return options;
}

std::vector<OptionInfo> SettingList::describe() const {
  std::vector<OptionInfo> infos;
  for (const Setting& setting : settings_) {
    if (!setting.is_offered) continue;
    infos.push_back(setting.info);
    if (setting.is_from_data) infos.back().default_value = "from the data";
  }
  return infos;
}

std::vector<std::string> SettingList::unused() const {
  std::vector<std::string> warnings;
  for (const Setting& setting : settings_) {
    if (!setting.has_effect || !is_deliberate(setting) || setting.has_effect()) continue;
    warnings.push_back(
        fmt::format("--{} has no effect {}", setting.info.name, setting.requirement));
  }
  return warnings;
}

void SettingList::refuse_unknown(std::string_view name) const {
  std::vector<std::string> known;
  for (const OptionInfo& info : describe()) known.push_back(info.name);
  const std::string nearest = nearest_name(name, known);
  if (nearest.empty()) refuse("unknown setting --{}; --help-all lists the settings", name);
  refuse("unknown setting --{}; did you mean --{}?", name, nearest);
}

void require(bool given, std::string_view what, std::string_view usage) {
  if (!given) refuse("name {} with {}", what, usage);
}

std::optional<bool> take_switch(std::vector<std::string>& words) {
  if (words.size() != 1 || (words[0] != "true" && words[0] != "false")) return std::nullopt;
  return std::exchange(words, {})[0] == "true";
}

std::string as_flags(const Options& options) {
  std::string flags;
  for (const auto& [name, uses] : options.all()) {
    const std::string value = options.value(name);
    flags += fmt::format("{}--{}{}", flags.empty() ? "" : " ", value == "false" ? "no-" : "", name);
    if (value != "true" && value != "false") flags += ' ' + value;
  }
  return flags;
}

std::optional<std::string> first_difference(const Options& a, const Options& b) {
  for (const Options either = Options(a).override_with(b);
       const auto& [name, uses] : either.all()) {
    if (a.value(name) != b.value(name)) return name;
  }
  return std::nullopt;
}

}  // namespace regard
