#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace regard {

// Whether a <tuv> is as a model wrote it.
bool is_machine_draft(pugi::xml_node variant);

// Writes a model's translations as a translation memory, in which each is marked as a machine's.
class TmxWriter {
 public:
  // Refuses a language that is not known.
  TmxWriter(const std::string& source_language, const std::string& target_language);

  std::string beginning() const;
  // Nothing if a side is blank. With `has_codes`, they are a document's segments.
  std::string unit(std::string_view source, std::string_view target, bool has_codes) const;
  static std::string_view ending() { return "  </body>\n</tmx>\n"; }

 private:
  std::string source_, target_;
};

}  // namespace regard
