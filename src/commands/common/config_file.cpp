#include "commands/common/config_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/fail.h"
#include "base/text_parts.h"
#include "tables/table_options.h"

namespace regard {
namespace {

constexpr size_t kMostFileBytes = size_t{1} << 20;
// toml++ bounds the nesting of brackets, but recurses once for every dot in a key such as a.b.c.
constexpr ptrdiff_t kMostDots = 4096;

std::string read_text(const std::string& path) {
  LineReader reader(path, TableOptions().text);
  std::string text;
  ptrdiff_t dots = 0;
  for (std::string line; reader.next_whole(line);) {
    text += line + '\n';
    dots += std::ranges::count(line, '.');
    if (text.size() > kMostFileBytes || dots > kMostDots) {
      refuse(
          "{} is too large to be settings (over 1 MiB or {} dots by line {}); give --config a "
          "short TOML file",
          path, kMostDots, reader.line_number());
    }
  }
  return text;
}

class ConfigReader {
 public:
  explicit ConfigReader(std::string path) : path_(std::move(path)) {}

  int64_t line_of(const std::string& name) const { return lines_.at(name); }

  Options read() {
    try {
      read_table(toml::parse(read_text(path_)));
    } catch (const toml::parse_error& error) {
      refuse_at(error.source(),
                fmt::format("not valid TOML ({}); write each setting as name = 1 or name = "
                            "\"text\", and a path with backslashes in single quotes",
                            error.description()));
    }
    return std::move(options_);
  }

 private:
  void read_table(const toml::table& table) {
    for (const auto& [key, value] : table) {
      if (const toml::table* section = value.as_table()) {
        read_table(*section);
      } else {
        read_setting(std::string(key.str()), value);
      }
    }
  }

  void read_setting(std::string name, const toml::node& value) {
    std::ranges::replace(name, '_', '-');
    if (name == "config") {
      refuse_at(value.source(), "one settings file cannot name another; merge the two");
    }
    const toml::source_index line = value.source().begin.line;
    if (const auto [other, is_new] = lines_.emplace(name, line); !is_new) {
      refuse("{}, line {}: {} is already set on line {}; remove one of the two", path_,
             std::max(line, other->second), name, std::min(line, other->second));
    }
    if (value.is_array() && value.is_homogeneous(toml::node_type::array)) {
      for (const toml::node& use : *value.as_array()) options_.add(name, words(name, use));
    } else {
      options_.add(name, words(name, value));
    }
  }

  Options::Words words(const std::string& name, const toml::node& value) const {
    if (!value.is_array()) return {word(name, value)};
    Options::Words result;
    for (const toml::node& item : *value.as_array()) result.push_back(word(name, item));
    return result;
  }

  std::string word(const std::string& name, const toml::node& value) const {
    if (const auto* text = value.as_string()) return text->get();
    if (const auto* integer = value.as_integer()) return fmt::to_string(integer->get());
    if (const auto* real = value.as_floating_point()) return fmt::to_string(real->get());
    if (const auto* boolean = value.as_boolean()) return fmt::to_string(boolean->get());
    refuse_at(value.source(), name +
                                  " must be text in quotes, a number, true or false, a list of "
                                  "those, or a list of such lists");
  }

  [[noreturn]] void refuse_at(const toml::source_region& place, std::string_view reason) const {
    refuse("{}, line {}: {}", path_, place.begin.line, reason);
  }

  std::string path_;
  Options options_;
  std::map<std::string, toml::source_index> lines_;
};

// Whether TOML would give `word` back unchanged without quotes: 7 and 1e-05, but not 007 or 1.50.
bool needs_no_quotes(const std::string& word) {
  if (word == "true" || word == "false") return true;
  const std::optional<double> number = as_real(word);
  return number && fmt::to_string(*number) == word && word != "-0";
}

std::string quote(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_key(const std::string& name) {
  const bool bare =
      !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == name.npos;
  return bare ? name : quote(name);
}

std::string toml_word(const std::string& word) {
  return needs_no_quotes(word) ? word : quote(word);
}

template <class Items, class Format>
std::string toml_array(const Items& items, Format format) {
  std::vector<std::string> parts(items.size());
  std::ranges::transform(items, parts.begin(), format);
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string toml_value(const Options::Uses& uses) {
  const auto toml_use = [](const Options::Words& words) { return toml_array(words, toml_word); };
  if (uses.size() != 1) return toml_array(uses, toml_use);
  return uses[0].size() == 1 ? toml_word(uses[0][0]) : toml_use(uses[0]);
}

}  // namespace

Options read_config(const std::string& path) { return ConfigReader(path).read(); }

void apply_config(const std::string& path, SettingList& settings) {
  ConfigReader reader(path);
  const Options options = reader.read();
  for (const auto& [name, uses] : options.all()) {
    Options one;
    for (const Options::Words& words : uses) one.add(name, words);
    try {
      settings.apply(one, Origin::file);
    } catch (const InputError& error) {
      refuse("{}, line {}: {}", path, reader.line_of(name), error.what());
    }
  }
}

std::string to_toml(const Options& options) {
  std::string text;
  for (const auto& [name, uses] : options.all()) {
    text += fmt::format("{} = {}\n", toml_key(name), toml_value(uses));
  }
  return text;
}

}  // namespace regard
