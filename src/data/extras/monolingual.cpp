#include "data/extras/monolingual.h"

#include <algorithm>
#include <unordered_set>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "data/extras/side_words.h"
#include "data/hold_out.h"
#include "documents/sentence_splitter.h"
#include "faithful/inline_codes.h"
#include "formats/formats.h"
#include "tables/layout.h"

namespace regard {
namespace {

std::string_view text_on(PlainSide side, const TextCorpus& pairs, size_t i) {
  return side == PlainSide::source ? pairs.source(i) : pairs.target(i);
}

// In bytes. Nineteen in twenty are no longer.
size_t usual_longest(PlainSide side, const TextCorpus& pairs) {
  std::vector<size_t> sizes(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) sizes[i] = text_on(side, pairs, i).size();
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[sizes.size() * 19 / 20];
}

// A plain text's lines, or a document's paragraphs without their markup.
void for_each_line(LineReader& reader, const std::string& path, const ReadOptions& reading,
                   const std::string& language, bool has_tags,
                   const std::function<void(std::string_view)>& visit) {
  using enum DocumentFormat;
  const DocumentFormat format = document_format_of(path);
  if ((has_table_extension(path) && !has_tags) || format == po || format == xliff ||
      format == json) {
    refuse("{} is named as a table or a catalogue is; give --monolingual its text alone, as .txt",
           reader.name());
  }
  if (format <= text) {
    for (std::string line; reader.next_whole(line);) visit(line);
    return;
  }
  const Document document = read_document(
      reader.read_all(LineReader::As::bytes, format == docx ? kMostDocxBytes : kMostDocumentBytes),
      {format, reader.name(), reading.stated_encoding(), language, language});
  for (const std::string& segment : document.segments) visit(strip_codes(segment).text);
}

}  // namespace

TextCorpus read_monolingual(std::span<const PairSource> files, const TableOptions& options,
                            const TextCorpus& pairs, const TextCorpus* valid, Messages& messages,
                            PlainSide side) {
  constexpr size_t kEnoughToTell = 2000;
  const bool is_source = side == PlainSide::source;
  TextCorpus text(pairs.name(), pairs.has_tags());
  std::unordered_set<uint64_t> seen;
  for (const TextCorpus* known : {&pairs, valid}) {
    for (size_t i = 0; known != nullptr && !files.empty() && i < known->size(); ++i)
      seen.insert(source_key(text_on(side, *known, i), false));
  }
  for (const PairSource& file : files) {
    const LanguagePair& languages = file.label.languages;
    const TextCorpus own = pairs.in(languages);
    const SideWords sides(own);
    const size_t longest = usual_longest(side, own), before = text.size();
    text.begin_part({.languages = languages, .kind = CorpusLabel::Kind::back_translated});
    SideWords::Votes votes;
    size_t sentences = 0, with_tabs = 0;
    const auto add = [&](std::string_view sentence) {
      if (is_blank(sentence)) return;
      if (pairs.has_tags() && std::ranges::count(trimmed(sentence), '\t') != 1) {
        refuse("{} has the line {}; give each a source, one tab and its feature tags", file.name(),
               excerpt(sentence));
      }
      if (sentences++ < kEnoughToTell) votes.add(sides.count(sentence));
      with_tabs += trimmed(sentence).find('\t') != sentence.npos ? 1 : 0;
      if (!seen.insert(source_key(sentence, false)).second) return;
      text.push_back(is_source ? trimmed(sentence) : "", is_source ? "" : trimmed(sentence));
    };
    const std::string& language = is_source           ? options.source_language
                                  : languages.empty() ? options.target_language
                                                      : languages.target;
    SentenceSplitter splitter(language);
    LineReader reader(file.name(), options.text);
    for_each_line(reader, file.name(), options.text, language, pairs.has_tags(),
                  [&](std::string_view line) {
                    if (line.size() <= longest || pairs.has_tags()) return add(line);
                    std::ranges::for_each(splitter.split(line), add);
                  });
    if (!pairs.has_tags() && 2 * with_tabs > sentences)
      refuse(
          "{} has tabs in most lines, as a table has; give --monolingual plain text, and give "
          "pairs to --train",
          reader.name());
    if ((is_source ? votes.reversed() : votes).surely_source()) {
      refuse(
          "{} has the words of the {}, and --monolingual takes text in the language of the "
          "{}; give such text, or leave it out",
          reader.name(), is_source ? "targets" : "sources", is_source ? "sources" : "targets");
    }
    const size_t added = text.size() - before;
    if (added == 0)
      refuse(
          "{} has no sentence that the pairs lack; give --monolingual other text, or leave it out",
          reader.name());
    messages.notes.push_back(fmt::format(
        "{}: {}{}", reader.name(), counted(added, "sentence"),
        added < sentences
            ? fmt::format(", and {} that are repeats or among the pairs", sentences - added)
            : ""));
  }
  return text;
}

}  // namespace regard
