#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serve/http/http.h"
#include "settings/setting_list.h"

namespace regard::serve {

// A field that a route takes. Both the checks and the OpenAPI description derive from it.
struct FieldRule {
  enum class Type { text, texts, count, number, toggle, picture, file };
  // What becomes of it: an option is handed to the model, as the flag of the same name.
  enum class Role { optional, required, option };

  static FieldRule of(const Setting& setting);

  std::string name;
  Type type = Type::text;
  Role role = Role::optional;
  std::string help;
  Range<double> range{};             // of a count or a number
  std::vector<std::string> choices;  // of a text, if it has only some
};

// What a request says, whether in its query, a form, parts or JSON.
class Fields {
 public:
  struct Field {
    enum class Kind { untyped, text, number, boolean, other };  // a form's values are untyped

    Kind kind = Kind::untyped;
    bool is_list = false;
    std::vector<std::string> values;
    std::string file_name;  // of a part, as the client gave it
  };

  // `raw_name` is the field that a body is, unless it has parts; or empty, if bodies hold fields.
  Fields(Request& request, size_t most_values, const std::string& raw_name = "");

  // Refuses fields that break their rules. Drops those that have none, with a warning for each.
  std::vector<std::string> check(std::span<const FieldRule> rules);

  // But for text(), these are for after the check.
  bool has(const std::string& name) const { return fields_.contains(name); }
  bool is_list(const std::string& name) const { return has(name) && fields_.at(name).is_list; }
  std::span<const std::string> texts(const std::string& name) const;
  // Empty if there is none.
  std::string_view text(const std::string& name) const;
  std::string_view file_name(const std::string& name) const { return fields_.at(name).file_name; }
  int count(const std::string& name, int otherwise) const;
  bool is_on(const std::string& name) const;
  // Those that `rules` marks as options.
  Options options(std::span<const FieldRule> rules) const;

 private:
  std::map<std::string, Field> fields_;
};

}  // namespace regard::serve
