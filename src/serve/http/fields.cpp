#include "serve/http/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "serve/http/bodies.h"

namespace regard::serve {
namespace {

using FieldKind = Fields::Field::Kind;
using FieldType = FieldRule::Type;

std::string flag_for(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

bool obeys(const Fields::Field& field, const FieldRule& rule) {
  const auto is = [&](FieldKind kind) {
    return field.kind == kind || field.kind == FieldKind::untyped;
  };
  if (rule.type == FieldType::texts) return is(FieldKind::text);
  if (field.is_list || field.kind == FieldKind::other) return false;
  const std::string& value = field.values.front();
  switch (rule.type) {
    case FieldType::count:  // LibreTranslate takes digits in a string too
      return !value.starts_with('-') && rule.range.least <= as_count(value) &&
             as_count(value) <= rule.range.most;
    case FieldType::number:
      return is(FieldKind::number) && rule.range.least <= as_real(value) &&
             as_real(value) <= rule.range.most;
    case FieldType::toggle:
      return is(FieldKind::boolean) &&
             (ascii_lower(value) == "true" || ascii_lower(value) == "false");
    case FieldType::picture:
    case FieldType::file:
      return field.kind == FieldKind::untyped;
    default:
      return is(FieldKind::text) &&
             (rule.choices.empty() || std::ranges::count(rule.choices, value) > 0);
  }
}

std::string what_it_takes(const FieldRule& rule) {
  switch (rule.type) {
    case FieldType::texts:
      return "a string, or a list of strings";
    case FieldType::count:
      return fmt::format("a whole number from {} to {}", rule.range.least, rule.range.most);
    case FieldType::number:
      return fmt::format("a number from {} to {}", rule.range.least, rule.range.most);
    case FieldType::toggle:
      return "true or false";
    case FieldType::picture:
      return "one JPEG, PNG or WebP picture";
    case FieldType::file:
      return "one file, as a part of a multipart/form-data body";
    default:
      return rule.choices.empty() ? "a string"
                                  : fmt::format("'{}'", fmt::join(rule.choices, "' or '"));
  }
}

std::string unknown_field_warning(const std::string& name, std::span<const FieldRule> rules) {
  std::vector<std::string> known;
  for (const FieldRule& rule : rules) known.push_back(rule.name);
  const std::string shown = shortened(name);
  const std::string nearest = nearest_name(shown, known);
  return fmt::format("the unknown field '{}' was ignored{}", shown,
                     nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest));
}

}  // namespace

FieldRule FieldRule::of(const Setting& setting) {
  const OptionInfo& info = setting.info;
  FieldRule rule{.name = info.name, .role = Role::option, .help = info.help};
  std::ranges::replace(rule.name, '-', '_');
  if (setting.range) {
    rule.type = info.placeholder == "N" ? Type::count : Type::number;
    rule.range = *setting.range;
  } else if (info.kind == OptionInfo::Kind::toggle) {
    rule.type = Type::toggle;
  }
  rule.choices = setting.choices;
  return rule;
}

Fields::Fields(Request& request, size_t most_values, const std::string& raw_name) {
  size_t values = 0;
  const auto tally = [&] {
    if (++values > most_values) {
      reject(kTooLarge, "the request has more than {} values; send fewer at a time", most_values);
    }
  };
  const auto take = [&](std::string name, std::string value) {
    tally();
    Field& field = fields_[std::move(name)];
    field.values.push_back(std::move(value));
    field.is_list = field.values.size() > 1;
  };
  read_form(request.query(), take);
  if (request.body.empty()) return;

  const std::string_view header = request.header("content-type");
  const std::string type = ascii_lower(header.substr(0, header.find_first_of("; ")));
  // It is also what curl and browsers call a body that they were told nothing about.
  const bool is_form =
      type.empty() || type == "application/x-www-form-urlencoded" || type == "text/plain";
  if (type == "multipart/form-data") {
    read_multipart(request.body, header,
                   [&](const std::string& name, std::string content, std::string file_name) {
                     take(name, std::move(content));
                     fields_[name].file_name = std::move(file_name);
                   });
  } else if (!raw_name.empty()) {
    take(raw_name, std::move(request.body));
  } else if (type == "application/json" || (is_form && request.body.starts_with('{'))) {
    read_json(request.body, fields_, tally);
  } else if (is_form) {
    read_form(request.body, take);
  } else {
    reject(kUnsupportedType, "a body of type '{}' cannot be read; send JSON or a form",
           shortened(type));
  }
}

std::vector<std::string> Fields::check(std::span<const FieldRule> rules) {
  constexpr size_t kMostWarnings = 8;
  std::vector<std::string> warnings;
  std::erase_if(fields_, [&](const auto& entry) {
    if (std::ranges::find(rules, entry.first, &FieldRule::name) != rules.end()) return false;
    if (warnings.size() < kMostWarnings)
      warnings.push_back(unknown_field_warning(entry.first, rules));
    return true;
  });
  for (const FieldRule& rule : rules) {
    if (!has(rule.name)) {
      if (rule.role != FieldRule::Role::required) continue;
      refuse("the field '{}' is missing; give {}", rule.name, what_it_takes(rule));
    }
    const Field& field = fields_.at(rule.name);
    if (!obeys(field, rule)) refuse("the field '{}' must be {}", rule.name, what_it_takes(rule));
    if (rule.type < FieldType::picture && !std::ranges::all_of(field.values, is_valid_utf8)) {
      refuse("the field '{}' is not UTF-8; convert it", rule.name);
    }
  }
  return warnings;
}

std::span<const std::string> Fields::texts(const std::string& name) const {
  return has(name) ? std::span(fields_.at(name).values) : std::span<const std::string>();
}

std::string_view Fields::text(const std::string& name) const {
  return texts(name).empty() ? std::string_view() : texts(name).front();
}

int Fields::count(const std::string& name, int otherwise) const {
  return has(name) ? as_count(text(name)) : otherwise;
}

bool Fields::is_on(const std::string& name) const { return ascii_lower(text(name)) == "true"; }

Options Fields::options(std::span<const FieldRule> rules) const {
  Options options;
  for (const FieldRule& rule : rules) {
    if (rule.role == FieldRule::Role::option && has(rule.name)) {
      options.set(flag_for(rule.name), std::string(text(rule.name)));
    }
  }
  return options;
}

}  // namespace regard::serve
