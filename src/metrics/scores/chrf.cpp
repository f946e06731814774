#include "metrics/scores/scores.h"

#include <fmt/format.h>

#include <utility>

#include "metrics/python_text.h"
#include "metrics/scores/ngrams.h"

namespace regard {
namespace {

constexpr size_t kCharacterOrders = 6;
constexpr int kBeta = 2;
constexpr double kEpsilon = 1e-16;

// The statistics hold these for each order in turn: characters first, then words.
enum OrderCount : size_t { kInOutput, kInReference, kMatched, kCountsPerOrder };

void append_counts(Statistics& counts, const Ngrams& ngrams, const std::u32string& output,
                   const std::u32string& reference) {
  size_t order = 0;
  for (const size_t matched : ngrams.clipped_matches({&reference, 1})) {
    const size_t in_reference = ngram_count(reference.size(), ++order);
    // An order longer than the whole reference does not count against precision.
    counts.push_back(in_reference == 0 ? 0 : ngram_count(output.size(), order));
    counts.push_back(in_reference);
    counts.push_back(matched);
  }
}

double f_score(double precision, double recall) {
  constexpr double kWeight = kBeta * kBeta;
  return (1 + kWeight) * precision * recall / (kWeight * precision + recall);
}

double f_score_of_means(std::span<const double> sums) {
  double precision = 0;
  double recall = 0;
  int orders = 0;
  for (size_t at = 0; at < sums.size(); at += kCountsPerOrder) {
    const std::span<const double> counts = sums.subspan(at, kCountsPerOrder);
    if (counts[kInOutput] == 0 || counts[kInReference] == 0) continue;
    precision += counts[kMatched] / counts[kInOutput];
    recall += counts[kMatched] / counts[kInReference];
    ++orders;
  }
  return precision == 0 ? 0 : 100 * f_score(precision / orders, recall / orders);
}

// Epsilon is too small to show in a score, but it can decide which reference is the best.
double mean_of_f_scores(std::span<const double> sums) {
  double total = 0;
  int orders = 0;
  for (size_t at = 0; at < sums.size(); at += kCountsPerOrder) {
    const std::span<const double> counts = sums.subspan(at, kCountsPerOrder);
    const auto matched_of = [&](double all) { return all > 0 ? counts[kMatched] / all : kEpsilon; };
    const double precision = matched_of(counts[kInOutput]);
    const double recall = matched_of(counts[kInReference]);
    total += precision + recall > 0 ? f_score(precision, recall) : kEpsilon;
    ++orders;
  }
  return 100 * total / orders;
}

// Where chrF++ splits a word, or 0. It takes off at most one punctuation mark, preferring the last:
// "(yes)" becomes "(yes" and ")".
size_t punctuation_cut(std::u32string_view word) {
  constexpr std::u32string_view kMarks = UR"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)";
  if (kMarks.find(word.back()) != kMarks.npos) return word.size() - 1;
  return kMarks.find(word.front()) != kMarks.npos ? 1 : 0;
}

class Chrf final : public Metric {
 public:
  Chrf(size_t word_orders, bool lowercase, bool epsilon_smoothing)
      : word_orders_(word_orders), lowercase_(lowercase), epsilon_smoothing_(epsilon_smoothing) {}

  std::string name() const override {
    return fmt::format("chrF{}{}", kBeta, std::string(word_orders_, '+'));
  }

  std::string signature(size_t reference_count) const override {
    return fmt::format("nrefs:{}|case:{}|eff:{}|nc:{}|nw:{}|space:no", reference_count,
                       lowercase_ ? "lc" : "mixed", epsilon_smoothing_ ? "no" : "yes",
                       kCharacterOrders, word_orders_);
  }

  // The statistics against the best-scoring reference; the first on a tie.
  Statistics statistics(std::string_view hypothesis,
                        std::span<const std::string> references) const override {
    WordSymbols symbols;
    const Sentence output = read(hypothesis, symbols);
    const Ngrams character_ngrams(output.characters, kCharacterOrders);
    const Ngrams word_ngrams(output.words, word_orders_);

    Statistics best;
    for (const std::string& line : references) {
      const Sentence reference = read(line, symbols);
      Statistics counts;
      counts.reserve((kCharacterOrders + word_orders_) * kCountsPerOrder);
      append_counts(counts, character_ngrams, output.characters, reference.characters);
      append_counts(counts, word_ngrams, output.words, reference.words);
      if (best.empty() || score(counts) > score(best)) best = std::move(counts);
    }
    return best;
  }

  double score(std::span<const double> sums) const override {
    return epsilon_smoothing_ ? mean_of_f_scores(sums) : f_score_of_means(sums);
  }

 private:
  struct Sentence {
    std::u32string characters;  // without white space
    std::u32string words;       // a symbol each
  };

  Sentence read(std::string_view line, WordSymbols& symbols) const {
    const std::u32string text = python::decode(lowercase_ ? python::lower(line) : line);
    std::u32string characters;
    std::vector<std::u32string_view> words;
    for (const std::u32string_view word : python::split(text)) {
      characters += word;
      if (word_orders_ == 0) continue;
      const size_t cut = punctuation_cut(word);
      if (cut > 0) words.push_back(word.substr(0, cut));
      words.push_back(word.substr(cut));
    }
    return {std::move(characters), symbols.spell(words)};
  }

  size_t word_orders_;
  bool lowercase_;
  bool epsilon_smoothing_;
};

}  // namespace

std::unique_ptr<Metric> make_chrf(const MetricOptions& options) {
  const bool epsilon = options.chrf_smoothing == ChrfSmoothing::epsilon;
  return std::make_unique<Chrf>(/*word_orders=*/0, options.chrf_lowercase, epsilon);
}

std::unique_ptr<Metric> make_chrf_plus_plus(const MetricOptions& options) {
  const bool epsilon = options.chrf_smoothing == ChrfSmoothing::epsilon;
  return std::make_unique<Chrf>(/*word_orders=*/2, options.chrf_lowercase, epsilon);
}

}  // namespace regard
