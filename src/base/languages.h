#pragma once

#include <string>
#include <string_view>

namespace regard {

// "en" for "en-us" and "en_gb".
std::string primary_language(std::string_view tag);

// Whether the tag names a language that Unicode has a name for.
bool is_known_language(const std::string& tag);

// "pt-BR" for gettext's "pt_BR", as XML and the web write it.
std::string with_hyphens(std::string tag);

// How well two language tags agree, worst first. With `general`, one says more than the other.
enum class LanguageFit { other_language, other_script, other_region, general, same };
LanguageFit language_fit(const std::string& tag, const std::string& other);

}  // namespace regard
