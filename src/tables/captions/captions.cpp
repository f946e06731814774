#include "tables/captions/captions.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <set>

#include "base/fail.h"
#include "base/unicode.h"
#include "io/file_kinds.h"
#include "tables/captions/caption_json.h"
#include "tables/captions/caption_table.h"
#include "tables/pairs.h"

namespace regard {
namespace {

bool is_punctuation(std::string_view character) {
  return u_ispunct(icu::UnicodeString::fromUTF8(icu::StringPiece(character)).char32At(0)) != 0;
}

// As in "dog's", "t-34" and "3.5".
bool joins_word(std::string_view before, std::string_view mark, std::string_view after) {
  const auto is_digit = [](std::string_view character) {
    return character >= "0" && character <= "9";
  };
  if (mark == "'" || mark == "’" || mark == "-") return has_only_letters(after) || is_digit(after);
  return is_digit(before) && is_digit(after);
}

}  // namespace

CaptionFile read_captions(const std::vector<std::string>& files, const TableOptions& options) {
  if (files.size() == 1 && extension_of(files[0]) == ".json" &&
      options.format == TableFormat::automatic) {
    return read_caption_json(files[0], options.text);
  }
  if (files.size() == 1) return read_caption_table(files[0], options);
  const auto reader = open_pairs(files, options, ReadMode::whole);
  CaptionFile read;
  for (TextPair pair; reader->next(pair);) {
    if (pair.kind == RowKind::data)
      read.captions.push_back({picture_name_in(pair.source), pair.target});
  }
  read.notes.push_back(reader->note());
  read.warnings = reader->warnings();
  return read;
}

CaptionFile read_named_captions(const std::vector<std::string>& files,
                                const TableOptions& options) {
  CaptionFile read = read_captions(files, options);
  if (!read.captions.empty() && read.captions[0].image.empty() && !read.captions[0].id.empty()) {
    refuse(
        "{} is a list of COCO's results, which name no files; give COCO's annotations, or a table",
        files[0]);
  }
  return read;
}

std::vector<std::string> read_image_list(const std::string& path, const ReadOptions& options) {
  std::vector<std::string> names;
  std::set<std::string> met;
  for (const std::string_view line : read_lines(path, options)) {
    std::string name = picture_name_in(line.substr(0, line.find('\t')));
    if (!name.empty() && met.insert(name).second) names.push_back(std::move(name));
  }
  if (names.empty()) refuse("{} is empty; it needs a picture's name on each line", path);
  return names;
}

std::string plain_caption(std::string_view text) {
  const std::string lower = to_nfc(to_case(text, LetterCase::lower));
  const std::vector<std::string_view> characters = split_characters(lower);
  std::string plain;
  bool parted = false;
  for (size_t i = 0; i < characters.size(); ++i) {
    const std::string_view character = characters[i];
    const bool joins = !parted && i > 0 && i + 1 < characters.size() &&
                       joins_word(characters[i - 1], character, characters[i + 1]);
    if (is_blank(character) || (is_punctuation(character) && !joins)) {
      parted = parted || !starts_wide(character);
      continue;
    }
    if (parted && !plain.empty()) plain += ' ';
    plain += character;
    parted = false;
  }
  return plain;
}

}  // namespace regard
