#include "engine/search_settings.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/wording.h"

namespace regard {

void SearchSettings::declare(SettingList& list) {
  const bool translates = use == SearchUse::translate;
  const bool captions = use == SearchUse::caption;
  const bool serves = use == SearchUse::serve;
  model.declare(list);
  list.group("Search");
  list.add("n-best", n_best, {1, 1000},
           captions ? "Different captions for each picture, at most the beam size"
                    : "Different outputs for each input, at most the beam size")
      .offered_if(translates || captions);
  list.add("max-output-length", max_output_length, {1, kMostTokens},
           captions ? "Most tokens in a caption"
                    : "Most output tokens, in place of the limit from the ratio")
      .offered_if(translates || captions);
  if (!serves) {  // which has its own
    list.add("batch-size", batch_size, {1, 10000},
             std::string(captions ? "Pictures" : "Inputs") +
                 " that a thread searches together; by default 12 to 60, or 128 on a GPU")
        .offered_if(translates || captions);
  }
  list.add("ensemble", ensemble, {"logits", "probabilities"},
           "What several --model files average; the members of one always mix probabilities")
      .offered_if(translates);
  list.add("attention-weights", attention_weights, "Add each output's attention to the results")
      .offered_if(translates || captions)
      .over_http();
  list.add("document", document,
           serves ? "Join the wrapped lines of running text, unless a request says not to"
                  : "Translate running text, or a page, subtitles, a catalogue or the like, into "
                    "the same")
      .offered_if(translates || serves)
      .over_http();
  list.add("document-format", document_format,
           {"auto", "text", "html", "markdown", "srt", "vtt", "po", "xliff", "tmx", "json", "docx"},
           "The kind of --document; auto goes by the ending of its name")
      .offered_if(translates);
  list.add("by-word", by_word,
           "Put running text through a model of words, and keep its punctuation")
      .offered_if(translates || serves)
      .over_http();

  list.group("Sampling");
  const bool may_sample = translates || captions;
  list.add("sample", sample,
           "Make --n-best draws at random, in place of a search; the next three imply it")
      .offered_if(may_sample)
      .over_http();
  list.add("temperature", temperature, {0.01, 100},
           "Below 1 draws are more alike, and above 1 bolder")
      .offered_if(may_sample)
      .over_http();
  list.add("top-k", top_k, {1, 1'000'000}, "Draw from so many of the likeliest tokens")
      .offered_if(may_sample)
      .over_http();
  list.add("top-p", top_p, {0.001, 1},
           "Draw from the fewest tokens that have this share of the probability")
      .offered_if(may_sample)
      .over_http();
  list.add("mbr", mbr, {2, 1000},
           "Draw so many outputs, and give the one most like the others by chrF (minimum Bayes "
           "risk)")
      .over_http();
  list.add("seed", seed, {0, std::numeric_limits<int>::max()},
           captions ? "Of the draws, and of --look sample" : "Of the draws")
      .offered_if(may_sample)
      .over_http();

  list.group("What the output must say");
  list.add("glossary", glossary_paths, "FILE",
           "Tables or catalogues of source and target terms that the output obeys")
      .offered_if(!captions);
  list.add("terms", terms, "SOURCE TARGET", "More such terms, which beat the files'")
      .offered_if(translates);
  list.add("memory", memory_paths, "FILE",
           "Tables or catalogues: a known source gets its known answer")
      .offered_if(translates || serves);
  list.add("remember", remember,
           "Answer from the pairs of a model that was trained with --remember")
      .offered_if(translates || serves);
  list.add("prefix", prefix, "TEXT", "The output starts with this").offered_if(translates);
  list.add("protect", protect, "PATTERN",
           "Regular expressions (ICU's) for more text that must come through unchanged")
      .offered_if(!captions);
  list.add("no-protect", no_protect, "Leave numbers, names, addresses and the like to the network")
      .offered_if(!captions);

  list.group("Unknown words");
  list.add("allow-unknown", allow_unknown, "Let the output hold <unk>")
      .offered_if(translates || serves);
  list.add("replace-unknown", replace_unknown, "Replace <unk> by the source word it is aligned to")
      .offered_if(!captions)
      .over_http();
  list.add("dictionary", dictionary_path, "FILE",
           "Replace <unk> by that word's translation, where this file has one")
      .offered_if(translates);

  list.group("Alignment");
  list.add("alignments", alignments, "Add each output's links to the source's words to the results")
      .offered_if(translates)
      .over_http();
  list.add("posterior", posterior,
           "Find the alignments by the posterior, as `align` can: slower, and far more accurate "
           "unless the model has foresight")
      .offered_if(translates)
      .over_http();
  units.declare(list, translates);
  declare_alignment_offset(list, alignment_offset)
      .offered_if(translates || use == SearchUse::report);
}

void SearchSettings::settle_document(std::string_view path) {
  if (document_format != DocumentFormat::automatic) document = true;
  if (document && document_format == DocumentFormat::automatic)
    document_format = document_format_of(path);
}

std::vector<std::string> SearchSettings::files() const {
  std::vector<std::string> all = glossary_paths;
  all.insert(all.end(), memory_paths.begin(), memory_paths.end());
  all.push_back(dictionary_path);
  return all;
}

void SearchSettings::read_files(const ReadOptions& options) {
  if (dictionary_path.empty()) return;
  dictionary = std::make_shared<Dictionary>(Dictionary::read(dictionary_path, options));
}

void SearchSettings::add_terms() {
  if (take_switch(protect) == false) no_protect = true;
  if (no_protect && !protect.empty()) refuse("--no-protect turns --protect off too; leave one out");
  if (terms.size() % 2 != 0)
    refuse("the term {} has no target; give a source and then its target", excerpt(terms.back()));
  if (terms.empty()) return;
  auto all = std::make_shared<Glossary>(glossary);
  for (size_t i = 0; i < terms.size(); i += 2) all->add(terms[i], terms[i + 1]);
  glossary = std::move(all);
}

namespace {

int scaled(double ratio, size_t tokens, int margin) {
  return static_cast<int>(
      std::min<double>(std::ceil(ratio * static_cast<double>(tokens)) + margin, kMostTokens));
}

}  // namespace

std::optional<Sampling> SearchSettings::sampling() const {
  if (!sample && temperature < 0 && top_k == 0 && top_p == 0 && mbr == 0) return std::nullopt;
  return Sampling{temperature > 0 ? temperature : 1, top_k, top_p, mbr > 0};
}

int SearchSettings::shortest_output(size_t source_tokens) const {
  return scaled(model.min_length_ratio, source_tokens, -model.min_length_margin);
}

int SearchSettings::longest_output(size_t source_tokens) const {
  if (max_output_length > 0) return max_output_length;
  // The ratio may be a stranger's, and must not keep a short line's search going for hours.
  constexpr double kSteepestRatio = 10;
  constexpr int kMostSpareSteps = 20'000;  // of all hypotheses together
  return std::min(scaled(model.max_length_ratio, source_tokens, model.max_length_margin),
                  scaled(kSteepestRatio, source_tokens, kMostSpareSteps / width()));
}

}  // namespace regard
