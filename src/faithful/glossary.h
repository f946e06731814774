#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_map.h"
#include "faithful/spans.h"

namespace regard {

// Terms, and what each must be translated as.
class Glossary {
 public:
  struct Match {
    std::string_view source;  // in the text
    std::string_view target;
  };

  Glossary() = default;
  // Its own terms beat those of `weaker`, which may be null.
  explicit Glossary(std::shared_ptr<const Glossary> weaker) : weaker_(std::move(weaker)) {}

  // Of two for one source, the first holds. A side that is blank adds nothing.
  void add(std::string_view source, std::string_view target);

  // Whole words in any case, but for names and acronyms. Of two that overlap, the longer wins. A
  // term may hold any of the text's `spans`, but cuts none. The matches are in order.
  std::vector<Match> find(std::string_view text, std::span<const Span> spans) const;

 private:
  struct Entry {
    std::string source;  // as key_of() spells it, but in its own case
    std::string target;
    bool needs_case = false;
  };
  bool has_start(std::string_view key) const;
  const Entry* choose(std::string_view key, std::string_view found) const;

  // By the source in lower case. The start of each is there too, with no entries.
  TextMap<std::vector<Entry>> entries_;
  std::shared_ptr<const Glossary> weaker_;
};

}  // namespace regard
