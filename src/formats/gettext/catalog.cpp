#include "formats/gettext/catalog.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "documents/lines.h"

namespace regard {
namespace {

// Takes an escape off the front of `rest`, which is past its backslash.
char take_escape(std::string_view& rest) {
  constexpr std::string_view kLetters = "ntrabfv\\\"'?", kMeanings = "\n\t\r\a\b\f\v\\\"'?";
  if (const size_t at = rest.empty() ? rest.npos : kLetters.find(rest[0]); at != rest.npos) {
    rest.remove_prefix(1);
    return kMeanings[at];
  }
  const bool is_hex = rest.starts_with('x');
  const std::string_view digits = rest.substr(is_hex ? 1 : 0, is_hex ? 2 : 3);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (error != std::errc())
    refuse("\\{} is no escape; write a backslash as \\\\", shortened(first_character(rest)));
  rest.remove_prefix(end - rest.data());
  return static_cast<char>(code);
}

// Appends the strings of a line, and returns the last.
std::string_view take_strings(std::string_view rest, std::string& text) {
  std::string_view last;
  while (!rest.empty() && rest[0] != '#') {
    if (rest[0] != '"')
      refuse("{} is outside the quotes; write a quote in a text as \\\"", excerpt(rest));
    const std::string_view start = rest;
    for (rest.remove_prefix(1); !rest.starts_with('"');) {
      if (rest.empty()) refuse("the text lacks its closing quote; add it");
      const char c = rest[0];
      rest.remove_prefix(1);
      text += c == '\\' ? take_escape(rest) : c;
    }
    last = spanning(start, rest.substr(0, 1));
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t", 1), rest.size()));
  }
  if (last.empty()) refuse("a text in quotes is missing; add it");
  return last;
}

class PoParser {
 public:
  PoParser(Patchwork& file, const CatalogVisitor& visit) : file_(file), visit_(visit) {}

  void run() && {
    file_.expect_line_feeds();
    for (std::string_view rest = file_.text(); !rest.empty();) {
      const std::string_view whole = rest.substr(0, rest.find('\n')), line = trimmed(whole);
      rest.remove_prefix(std::min(rest.size(), whole.size() + 1));
      if (line.empty()) continue;
      file_.reach(line);

      if (!line.starts_with('"') && !line.starts_with("msgstr") && !entry_.targets.empty())
        end_entry();
      file_.reach(line);
      if (line.starts_with('#')) {
        take_comment(line);
      } else {
        take_statement(line);
      }
    }
    if (text_ != nullptr && entry_.targets.empty())
      refuse("the last entry has no msgstr, so the file is cut short; mend it");
    if (text_ != nullptr) end_entry();
  }

 private:
  void end_entry() {
    file_.reach(entry_.raw_source);
    const auto is_valid = [](const std::string& text) { return is_valid_utf8(text); };
    if (!is_valid(entry_.source) || !is_valid(entry_.plural.value_or("")) ||
        !std::ranges::all_of(entry_.targets, is_valid))
      refuse("the entry's escapes are not UTF-8; write the characters themselves");
    visit_(std::exchange(entry_, {}));
    text_ = nullptr;
  }

  void take_comment(std::string_view line) {
    if (line.starts_with("#~") && text_ == nullptr) entry_ = {};
    if (line.starts_with("#,")) {
      entry_.flags = line;
      entry_.is_fuzzy = entry_.is_fuzzy || line.find("fuzzy") != line.npos;
    }
    // Flags come before an earlier source.
    if (line.starts_with("#|") && entry_.flags.data() == nullptr) entry_.flags = line.substr(0, 0);
  }

  void take_statement(std::string_view line) {
    const std::string_view keyword = line.substr(0, line.find_first_of(" \t\""));
    const bool has_source = !entry_.raw_source.empty();
    const std::string next_form = entry_.plural ? fmt::format("msgstr[{}]", entry_.targets.size())
                                  : entry_.targets.empty() ? "msgstr"
                                                           : "msgid";
    if (entry_.flags.data() == nullptr) entry_.flags = line.substr(0, 0);
    if (keyword == "domain" && text_ == nullptr) {
      entry_ = {};
      return;
    }
    if (keyword == "msgctxt" && text_ == nullptr) {
      text_ = &entry_.context.emplace();
    } else if (keyword == "msgid" && !has_source) {
      text_ = &entry_.source;
      entry_.raw_source = line;
    } else if (keyword == "msgid_plural" && text_ == &entry_.source) {
      text_ = &entry_.plural.emplace();
    } else if (keyword == next_form && has_source) {
      if (entry_.targets.empty()) entry_.raw_targets = line;
      text_ = &entry_.targets.emplace_back();
    } else if (!keyword.empty() || text_ == nullptr) {
      refuse("{} stands where {} should; mend the entry", excerpt(line),
             has_source ? next_form : "msgid");
    }
    const std::string_view last = take_strings(trimmed(line.substr(keyword.size())), *text_);
    if (!entry_.targets.empty()) entry_.raw_targets = spanning(entry_.raw_targets, last);
  }

  Patchwork& file_;
  const CatalogVisitor& visit_;
  CatalogEntry entry_;
  std::string* text_ = nullptr;  // that further strings go on with
};

std::vector<std::string> split_at_zeros(std::string_view text) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == '\0') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

}  // namespace

bool CatalogEntry::asks_for_credits() const {
  return source == "translator-credits" || source == "translator_credits" ||
         context.value_or("").ends_with(" OF TRANSLATORS");
}

std::string CatalogEntry::field(std::string_view name) const {
  const std::string key = ascii_lower(name) + ':';
  for (const TextLine& line : split_lines(targets.front())) {
    if (ascii_lower(line.text).starts_with(key))
      return std::string(trimmed(to_valid_utf8(line.text.substr(key.size()))));
  }
  return "";
}

void read_po_entries(Patchwork& file, const CatalogVisitor& visit) { PoParser(file, visit).run(); }

void read_mo_entries(std::string_view bytes, const CatalogVisitor& visit) {
  constexpr uint64_t kMagic = 0x950412DE;
  const auto part = [&](uint64_t start, uint64_t size) {
    if (start + size > bytes.size())
      refuse("the catalogue is damaged or cut short; compile or copy it again");
    return bytes.substr(start, size);
  };
  const auto number = [&, is_big_endian = bytes.starts_with('\x95')](uint64_t at) {
    uint64_t value = 0;
    for (size_t i = 0; i < 4; ++i)
      value = value << 8U | static_cast<uint8_t>(part(at, 4)[is_big_endian ? i : 3 - i]);
    return value;
  };
  if (number(0) != kMagic) refuse("this is no compiled gettext catalogue; give its PO file");
  // Entries may share their bytes, and so make a small file into a vast one.
  uint64_t total = 0;
  const auto text = [&](uint64_t table, uint64_t i) {
    const std::string_view found = part(number(table + 8 * i + 4), number(table + 8 * i));
    part(0, (total += found.size()) / 4);
    return split_at_zeros(found);
  };
  for (uint64_t i = 0; i < number(8); ++i) {
    const std::vector<std::string> sources = text(number(12), i);
    CatalogEntry entry{.source = sources[0], .targets = text(number(16), i)};
    if (sources.size() > 1) entry.plural = sources[1];
    if (const size_t end = entry.source.find('\x04'); end != entry.source.npos) {
      entry.context = entry.source.substr(0, end);
      entry.source.erase(0, end + 1);
    }
    visit(entry);
  }
}

}  // namespace regard
