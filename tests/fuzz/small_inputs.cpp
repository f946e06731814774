// The other files that users give, and requests to the server. An input's first line names its
// reader.
#include <fmt/ranges.h>
#include <sentencepiece_trainer.h>

#include <algorithm>
#include <array>

#include "align/dictionary.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "commands/common/config_file.h"
#include "data/link_file.h"
#include "documents/running_text.h"
#include "faithful/checks.h"
#include "faithful/segments.h"
#include "fuzz/request.h"
#include "fuzz/target.h"
#include "metrics/metric.h"
#include "metrics/tokenizers.h"
#include "report/report.h"
#include "tables/captions/captions.h"
#include "tokenize/units.h"
#include "vision/feature_source.h"

namespace regard::fuzz {
namespace {

void try_config(const std::string& path) {
  const std::string written = to_toml(read_config(path));
  expect(is_valid_utf8(written), "settings are written as UTF-8");
}

void try_links(const std::string& path) {
  LinkFile file(path, LinkOrigin::automatic, {});
  for (const GradedLinks& pair : file.pairs()) {
    const GradedLinks again = parse_links(to_pharaoh(pair));
    expect(again.all == pair.all && again.sure == pair.sure,
           "links read back as they were written");
  }
  file.fit_to(3, "the pairs");
}

void try_dictionary(const std::string& path) {
  expect(is_valid_utf8(Dictionary::read(path).text(true)), "a dictionary is UTF-8");
}

void try_grids(const std::string& path) {
  for (const auto& [name, grid] : read_feature_file(path)) {
    std::vector<float> values(grid.size());
    grid.read(values);
  }
}

void try_document(const std::string& path) {
  PassageReader reader(path, {}, "de");
  while (const auto passage = reader.next()) {
    const std::string line = passage->document.rebuild(passage->document.segments);
    expect(is_valid_utf8(line) && line.find('\n') == line.size() - 1,
           "a passage is one line of UTF-8");
  }
}

// The first line is a term, and the rest is text, which is also all that the masker learns from.
void try_masking(const std::string& path) {
  const std::vector<std::string> lines = read_lines(path);
  if (lines.empty()) return;
  Glossary glossary;
  glossary.add(lines[0], "term");
  const Conventions learnt = learn_conventions(
      [&](const auto& visit) {
        for (size_t i = 1; i + 1 < lines.size(); i += 2) visit(lines[i], lines[i + 1]);
      },
      {});
  const Masker masker(Conventions::load(learnt.save()));
  for (const std::string& line : lines) {
    const MaskedText masked = masker.mask(line, {.glossary = &glossary});
    expect(is_valid_utf8(masked.text), "masked text is UTF-8");
    expect(is_valid_utf8(masker.mask_target(lines.back(), masked).text),
           "a masked target is UTF-8");
    check_sentence(masker, line, &masked, lines.back());
    std::string parts;
    for (const Segment& segment :
         split_line(line, masker.finder().find(line), learnt.source_words, 1))
      parts += segment.text;
    const auto letters = [](std::string_view text) {
      return fmt::format("{}", fmt::join(split_words(text), ""));
    };
    expect(letters(parts) == letters(line), "a line's segments hold all of it");
  }
}

void try_list(const std::string& path) { read_image_list(path, {}); }

void try_log(const std::string& path) { read_training_curves(path); }

// The first line is an output, and the others are its references.
void try_scores(const std::string& path) {
  const std::vector<std::string> lines = read_lines(path);
  if (lines.size() < 2) return;
  const auto references = std::span(lines).subspan(1);
  const auto tokenize =
      static_cast<MetricTokenizer>(lines[0].size() % kMetricTokenizerNames.size());
  for (const std::string_view name : {"bleu", "chrf++", "ter", "phone-error", "rouge-l", "cider"}) {
    const auto metric = make_metric(name, {.tokenize = tokenize, .lowercase = lines.size() > 2});
    metric->expect(references);
    expect(metric->score(metric->statistics(lines[0], references)) >= 0, "a score is a number");
  }
}

void try_subwords(const std::string& /*path*/) {
  const auto tokenizer = load_tokenizer(TokenKind::subword, scratch().read("file.model"));
  for (const std::string_view text : {"ab ba c", " Aé\u2581字 <s>ab\tq ", "aaaaaaaa"}) {
    const std::vector<std::string> pieces = tokenizer->spell(text);
    expect(pieces.size() == tokenizer->encode(text).size(), "each token has its piece");
    expect(std::ranges::all_of(pieces, is_valid_utf8), "pieces are UTF-8");
    expect(is_valid_utf8(tokenizer->join(pieces)), "pieces join to UTF-8");
    map_units_of(text, LetterCase::mixed, "", *tokenizer, pieces, Unit::word);
  }
}

// As another toolkit's might be, with rules of its own for normalising.
std::string foreign_subwords(const std::string& type) {
  const auto status = sentencepiece::SentencePieceTrainer::Train(
      {{"input", scratch().write("text", "ab ba c\nab ab é\nc ba\n")},
       {"normalization_rule_tsv", scratch().write("rules", "41\t61\n61 61\t62 20 63\n5B57\t\n")},
       {"model_prefix", scratch().path("foreign")},
       {"model_type", type},
       {"user_defined_symbols", "q,qq"},
       {"vocab_size", "16"},
       {"hard_vocab_limit", "false"},
       {"minloglevel", "2"}});
  if (!status.ok()) fail("{}", status.ToString());
  return scratch().read("foreign.model");
}

std::string foreign_safetensors() {
  const std::string header = R"({"a.jpg":{"dtype":"BF16","shape":[1,2,1],"data_offsets":[0,4]},)"
                             R"("__metadata__":{"a":"b"},)"
                             R"("b":{"dtype":"F64","shape":[1,1],"data_offsets":[4,12]}})";
  return static_cast<char>(header.size()) + std::string(7, '\0') + header + "0123456789ab";
}

struct Reader {
  std::string_view ending;
  void (*read)(const std::string& path);
};

constexpr auto kReaders = std::to_array<Reader>({{".toml", try_config},
                                                 {".links", try_links},
                                                 {".dictionary", try_dictionary},
                                                 {".npy", try_grids},
                                                 {".safetensors", try_grids},
                                                 {".md", try_document},
                                                 {".list", try_list},
                                                 {".masks", try_masking},
                                                 {".log", try_log},
                                                 {".scores", try_scores},
                                                 {".model", try_subwords}});

}  // namespace

std::vector<std::string> seeds() {
  const std::array<std::byte, 16> halves{};
  std::vector<std::string> all{
      ".toml\nbeam_size = 5\ntrain = [['a', \"b\\u00e9\"], []]\n[model]\nx.dropout = 1e-1 # c\n"
      "y = {copy = true}\nvalid = ['''a''']\n",
      ".links\n0-0 1p2\n\na ||| 3?4,1-1\n",
      ".links\n1 1 2 S\n1 0 1\n3 2 2 P 0.5\n",
      ".dictionary\nhouse\tHaus\t0.5\nhouse Heim 1e-3\n\nNew York\te\u0301\n",
      ".npy\n" + as_npy("<f2", std::array{4, 2}, halves),
      ".safetensors\n" + foreign_safetensors(),
      ".md\n# Titel\n\n- Dr. A. Meier kam, z. B. heute,\n  und ging. \"Ja?\" 他走了。好\n12) "
      "Ende\n---\n",
      ".masks\nhot dog\n2 hot dogs cost $1,000.5. Dr. O'Neill (Jo) <b>won</b> %1$s 😀\nZwei kosten "
      "1.000,5 $.\n"
      "- {n, plural, one {# A} other {# B}} a@b.org<br>ÉTÉ 100m\n他走了。&amp; {x}\n<p>Last "
      "(one.</p>\n",
      ".list\na.jpg#0\tA dog\n b.png \n\na.jpg#1\n",
      ".log\n{\"step\": 1, \"seconds\": 0.5, \"loss\": 2, \"valid_bleu\": 3}\n{\"step\": 2",
      ".scores\nA cat, 3.5-2 &amp; 猫。\nthe Cat sat, a 3.5\nİ &quot;x\n",
      ".model\n" + foreign_subwords("unigram"),
      ".model\n" + foreign_subwords("bpe"),
  };
  for (const std::string& request : request_seeds()) all.push_back("request\n" + request);
  return all;
}

void exercise(std::string_view bytes) {
  const Labelled input(bytes);
  if (input.says("request")) return try_request(input.content);
  for (const auto& [ending, read] : kReaders) {
    if (input.says(ending))
      return read(scratch().write("file" + std::string(ending), input.content));
  }
  refuse("the first line names no reader");
}

}  // namespace regard::fuzz
