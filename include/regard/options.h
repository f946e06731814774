#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regard/export.h"

namespace regard {

// Settings by flag name, without the dashes, as a user would type them. Each job checks the names
// and the values that it is given.
class REGARD_API Options {
 public:
  using Words = std::vector<std::string>;  // what follows one use of a flag
  using Uses = std::vector<Words>;         // a flag such as --train may be repeated

  Options() = default;
  Options(std::initializer_list<std::pair<std::string, std::string>> values);

  // Replaces whatever `name` had. Switches take "true" or "false".
  Options& set(const std::string& name, std::string value);
  // Adds one more use of `name`.
  Options& add(const std::string& name, Words words);
  // Takes every setting of `stronger`, in place of ours where both have one.
  Options& override_with(const Options& stronger);
  Options& erase(const std::string& name);

  bool contains(const std::string& name) const { return uses_.contains(name); }
  // The first word given for `name`, or "" if there is none.
  std::string value(const std::string& name) const;
  const std::map<std::string, Uses>& all() const { return uses_; }

  bool operator==(const Options&) const = default;

 private:
  std::map<std::string, Uses> uses_;
};

// One setting as a front end shows it.
struct OptionInfo {
  enum class Kind {
    toggle,  // --name and --no-name
    value,   // one word
    list,    // one or more words, and the flag may be repeated
  };

  std::string name;
  Kind kind = Kind::value;
  std::string placeholder;    // "N", "FILE", "dot|general"
  std::string default_value;  // empty if there is none
  std::string group;
  std::string help;
  bool is_common = false;  // if a command has any such, its short help shows only them
};

// The known name that `typed` is most likely a slip for, or "" if none is close.
REGARD_API std::string nearest_name(std::string_view typed, std::span<const std::string> known);

}  // namespace regard
