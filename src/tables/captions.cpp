#include "tables/captions.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "base/fail.h"
#include "base/file_kinds.h"
#include "base/unicode.h"
#include "tables/caption_table.h"
#include "tables/pairs.h"
#include "tables/wording.h"

namespace regard {
namespace {

using CaptionJson = nlohmann::json;

void read_coco(const CaptionJson& file, std::vector<Caption>& captions) {
  std::map<std::string, std::string> names;
  std::set<std::string> described;
  for (const CaptionJson& image : file.at("images"))
    names[image.at("id").dump()] = image.at("file_name");
  for (const CaptionJson& note : file.value("annotations", CaptionJson::array())) {
    const std::string id = note.at("image_id").dump();
    if (!names.contains(id)) refuse("a caption is for the image {}, which is not listed", id);
    captions.push_back({names[id], as_one_line(note.at("caption")), id});
    described.insert(id);
  }
  for (const auto& [id, name] : names) {
    if (!described.contains(id)) captions.push_back({name, "", id});
  }
}

void read_karpathy(const CaptionJson& file, std::vector<Caption>& captions) {
  for (const CaptionJson& image : file.at("images")) {
    const std::string folder = image.value("filepath", "");
    const std::string split = image.value("split", "train");
    const char* id = image.contains("cocoid") ? "cocoid" : "imgid";
    for (const CaptionJson& sentence : image.at("sentences")) {
      captions.push_back(
          {(folder.empty() ? "" : folder + '/') + image.at("filename").get<std::string>(),
           as_one_line(sentence.at("raw")), image.contains(id) ? image[id].dump() : "",
           split == "restval" ? "train" : split});
    }
  }
}

CaptionFile read_caption_json(const std::string& path, const ReadOptions& options) try {
  constexpr size_t kMostBytes = size_t{512} << 20;
  static constexpr int kDeepest = 16;
  const CaptionJson file =
      CaptionJson::parse(LineReader(path, options).read_all(LineReader::As::text, kMostBytes),
                         [](int depth, CaptionJson::parse_event_t event, const CaptionJson& value) {
                           if (depth > kDeepest) refuse("it is nested more than {} deep", kDeepest);
                           return event != CaptionJson::parse_event_t::key ||
                                  value != "tokens";  // most of Karpathy's bytes
                         });
  CaptionFile read;
  const char* kind = "COCO's results";
  if (file.is_array()) {
    for (const CaptionJson& result : file) {
      read.captions.push_back(
          {"", as_one_line(result.at("caption")), result.at("image_id").dump()});
    }
  } else if (file.at("images").at(0).contains("sentences")) {
    kind = "Karpathy's JSON";
    read_karpathy(file, read.captions);
  } else {
    kind = "COCO's JSON";
    read_coco(file, read.captions);
  }
  read.notes.push_back(
      fmt::format("{}: {}; {}", path, kind, counted(read.captions.size(), "caption")));
  return read;
} catch (const CaptionJson::exception& error) {
  const std::string_view cause = error.what();
  refuse("{} is not COCO's or Karpathy's JSON ({}); for a JSON object a line, name it .jsonl", path,
         to_valid_utf8(cut_at_character(cause.substr(cause.find(' ') + 1), 200)));
} catch (const InputError& error) {
  if (std::string_view(error.what()).find(path) != std::string_view::npos) throw;
  refuse("{}: {}", path, error.what());
}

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
