#include "train/choices.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "metrics/advice.h"
#include "models/model.h"
#include "text/hold_out.h"
#include "train/recipe.h"
#include "train/token_choice.h"

namespace regard {
namespace {

std::string word_for(double value) { return fmt::format("{:g}", value); }
std::string word_for(int value) { return std::to_string(value); }

int round_to(double value, int step) {
  return step * static_cast<int>(std::max(1.0, std::round(value / step)));
}

// Each choice sees those before it.
class Chooser {
 public:
  Chooser(const TextCorpus& train, const TextCorpus* valid, const Circumstances& given)
      : train_(train),
        valid_(valid),
        given_(given),
        survey_(survey_pairs(train)),
        settled_(given.stated) {}

  std::vector<Choice> choose() {
    if (survey_.pairs == 0) return {};
    tokens();
    copying();
    vocabulary();
    sizes();
    dropout();
    schedule();
    hold_out();
    validation();
    return choices_;
  }

 private:
  bool stated(const std::string& name) const { return given_.stated.contains(name); }

  template <class Settings>
  Settings settled() const {
    return read_settings<Settings>(part_for<Settings>(settled_));
  }

  void add(const Options& wanted, const std::string& reason) {
    Choice choice{.reason = reason};
    for (const auto& [name, uses] : wanted.all()) {
      assert(is_chosen_from_data(name));
      if (!stated(name)) choice.settings.set(name, wanted.value(name));
    }
    settled_.override_with(choice.settings);
    if (!choice.settings.all().empty()) choices_.push_back(choice);
  }

  bool has_subwords() const { return settled<TextSettings>().has_subwords(); }
  double source_length() const {
    return tokens_in_line(survey_.source, settled<TextSettings>().source_tokens) + survey_.tags;
  }
  double target_length() const {
    return tokens_in_line(survey_.target, settled<TextSettings>().target_tokens) + 1;
  }
  double target_tokens() const { return survey_.pairs * target_length(); }

  void tokens() {
    const TokenChoices best = choose_tokens(survey_);
    const Options names = values_of(TextSettings{best.source.kind, best.target.kind});
    add({{"source-tokens", names.value("source-tokens")}}, best.source.reason);
    add({{"target-tokens", names.value("target-tokens")}}, best.target.reason);
    const LetterCase letter_case = survey_.source.letter_case;
    if (letter_case != LetterCase::mixed) {
      add({{"fold-case", letter_case == LetterCase::lower ? "lower" : "upper"}},
          "the sources have no other case");
    }
  }

  // Copying is another way of looking at the source, so it would blur a study of attention.
  void copying() {
    const auto text = settled<TextSettings>();
    const bool studied = stated("attention") || stated("score");
    const bool spelt =
        text.source_tokens == TokenKind::character || text.source_tokens == TokenKind::decomposed;
    if (studied || text.source_tokens != text.target_tokens) return;
    if (spelt && copies_letters(survey_)) {
      add({{"copy", "true"}}, fmt::format("{:.0f}% of the letters pass from source to target",
                                          100 * survey_.copied_letters));
    } else if (!spelt && holds_sentences(survey_.source) && copies_words(survey_)) {
      add({{"copy", "true"}}, fmt::format("{:.0f}% of the rare words pass from source to target",
                                          100 * survey_.copied_rare_words));
    }
    if (settled<NetworkSettings>().copy) {
      add({{"hide-copies", "0.02"}}, "so that it learns to copy what it has never seen");
    }
  }

  // Rare pieces are learnt badly, so the vocabulary grows with the root of the text.
  void vocabulary() {
    if (!has_subwords() || stated("vocabulary-size")) return;
    const double words = survey_.pairs * std::max(source_length(), target_length());
    const double letters = std::max(survey_.source.alphabet, survey_.target.alphabet);
    const double pieces = std::min(8000.0, 10 * std::sqrt(words));
    add({{"subwords", word_for(round_to(std::max(pieces, 1.5 * letters + 400), 100))}},
        fmt::format("for about {:.0f} words a side", words));
  }

  double wanted_epochs() const {
    return std::min(150.0, 50 * std::pow(target_tokens() / 80'000, -0.47));
  }

  // Forward and backward, for one pair.
  double flops(int hidden, int embedding) const {
    const double n = hidden;
    const double e = embedding;
    const auto text = settled<TextSettings>();
    double outputs = survey_.target.alphabet;
    if (text.target_tokens == TokenKind::word) outputs = survey_.target.distinct_words;
    if (text.target_tokens == TokenKind::subword || stated("vocabulary-size")) {
      outputs = settled<DataSettings>().size_for(text.target_tokens);
    }
    return 6 * (source_length() * (4 * n * (e + n / 2) + n * n) +
                target_length() * (4 * n * (2 * e + n) + 2 * n * e + e * outputs));
  }

  // With no --max-time the machine has no say, so that a seed gives one model everywhere.
  double affordable_flops() const {
    constexpr double kTwoCores = 80e9;  // a second, with AVX2
    const double seconds = settled<Limits>().max_time.seconds;
    if (seconds == 0) return kTwoCores * 120 * std::pow(survey_.pairs / 800, 0.75);
    return kTwoCores * seconds * std::pow(std::min(given_.threads, 16) / 2.0, 0.8) *
           (given_.bf16 ? 1.7 : 1);
  }

  int embedding_for(int hidden) const {
    return std::min(has_subwords() ? 256 : 128, has_subwords() ? hidden : hidden / 2);
  }

  void sizes() {
    const double useful = 256 * std::pow(target_tokens() / 80'000, 0.3);
    int hidden = 64;
    std::string reason = "the smallest that is of use";
    for (const int size : {96, 128, 192, 256, 320, 384, 448, 512, 640, 768, 1024}) {
      if (wanted_epochs() * survey_.pairs * flops(size, embedding_for(size)) > affordable_flops()) {
        reason = "the largest that converges in the time";
        break;
      }
      reason = fmt::format("for about {:.0f} target tokens", target_tokens());
      if (size > std::max(1.15 * useful, 192.0)) break;
      hidden = size;
    }
    if (stated("hidden-size")) {
      hidden = settled<NetworkSettings>().hidden_size;
      reason = "to suit the hidden size";
    }
    add({{"hidden-size", word_for(hidden)},
         {"embedding-size", word_for(std::max(1, embedding_for(hidden)))}},
        reason);
  }

  void dropout() {
    const double rate = target_tokens() < 2e6 ? 0.3 : 0.2;
    add({{"dropout", word_for(rate)}}, fmt::format("for {:.0f} pairs", survey_.pairs));
  }

  void schedule() {
    const int batch = survey_.pairs < 2000 ? 16 : survey_.pairs < 20'000 ? 32 : 64;
    add({{"batch-size", word_for(batch)}}, fmt::format("for {:.0f} pairs", survey_.pairs));
    if (stated("max-steps") && !stated("max-time") && !stated("epochs")) {
      add({{"schedule", "plateau"}, {"patience", "0"}},
          "a run of --max-steps can then be lengthened exactly");
      return;
    }
    if (stated("max-time")) {
      add({{"epochs", word_for(round_to(4 * wanted_epochs(), 1))}}, "more would only overfit");
    } else {
      add({{"epochs", word_for(round_to(wanted_epochs(), 1))}},
          "enough to converge on this much data");
    }
    add({{"schedule", "linear"}}, "the rate reaches 0 as the run ends");
    if (settled<Recipe>().schedule != Schedule::linear) return;
    const double steps = settled<Limits>().epochs * survey_.pairs / settled<Recipe>().batch_size;
    add({{"patience", "0"},
         {"warmup-steps", word_for(static_cast<int>(std::min(200.0, steps / 20)))}},
        "to suit a linear schedule");
  }

  void hold_out() {
    constexpr size_t kFewestSources = 100;
    if (valid_ != nullptr || stated("hold-out")) return;
    if (count_sources(train_) < kFewestSources) {
      return add({{"hold-out", "0"}}, "there are too few sources to spare any for validation");
    }
    const double pairs =
        std::clamp(survey_.pairs / 20, std::min(100.0, survey_.pairs / 10), 1000.0);
    add({{"hold-out", word_for(round_to(pairs, 1))}}, "to validate on, since there is no --valid");
  }

  bool targets_look_tokenized() const {
    constexpr size_t kEnough = 150;
    std::vector<std::string> lines;
    for (size_t i = 0; i < train_.size(); i += train_.size() / kEnough + 1) {
      lines.emplace_back(train_.target(i));
    }
    return looks_tokenized(lines);
  }

  void validation() {
    const double pairs =
        valid_ != nullptr ? static_cast<double>(valid_->size()) : settled<DataSettings>().hold_out;
    if (pairs == 0) return;
    const bool forms = copies_letters(survey_) && !holds_sentences(survey_.source);
    const bool sentences =
        !forms && (holds_sentences(survey_.source) || holds_sentences(survey_.target));
    if (!sentences) {
      const bool symbols = settled<TextSettings>().target_tokens == TokenKind::word;
      add({{"valid-metric", symbols ? "word-error" : "accuracy"}}, "an output is right or wrong");
    } else if (survey_.target.words < 3) {
      add({{"valid-metric", "chrf"}}, "the targets have no spaces for BLEU to go by");
    } else if (survey_.pairs < 10'000) {
      add({{"valid-metric", "chrf"}}, "BLEU is mostly noise on so few pairs");
    } else if (targets_look_tokenized()) {
      add({{"valid-metric", "bleu"}, {"valid-tokenize", "none"}},
          "the targets are tokenised sentences");
    } else {
      add({{"valid-metric", "bleu"}}, "the targets are sentences");
    }
    constexpr double kPairsForEachValidated = 50;
    const int batch = settled<Recipe>().batch_size;
    const double epoch = std::ceil(survey_.pairs / batch);
    const double wanted = kPairsForEachValidated * pairs / batch;
    const double every =
        epoch > 5000 ? std::max(5000.0, wanted) : std::ceil(wanted / epoch) * epoch;
    add({{"valid-every", word_for(round_to(every, 1))}},
        "validation then takes little of the time");
  }

  const TextCorpus& train_;
  const TextCorpus* valid_;
  const Circumstances& given_;
  Survey survey_;
  Options settled_;
  std::vector<Choice> choices_;
};

}  // namespace

std::string Choice::describe() const {
  std::string flags;
  for (const auto& [name, uses] : settings.all()) {
    const std::string value = settings.value(name);
    flags += flags.empty() ? "--" : " --";
    flags += value == "true" ? name : value == "false" ? "no-" + name : name + ' ' + value;
  }
  return flags + ": " + reason;
}

std::vector<Choice> choose_settings(const TextCorpus& train, const TextCorpus* valid,
                                    const Circumstances& given) {
  return Chooser(train, valid, given).choose();
}

bool is_chosen_from_data(std::string_view setting) {
  constexpr std::string_view kChosen[] = {
      "tokens",       "source-tokens", "target-tokens",  "fold-case",   "subwords",
      "hold-out",     "copy",          "hide-copies",    "hidden-size", "embedding-size",
      "dropout",      "batch-size",    "epochs",         "schedule",    "patience",
      "warmup-steps", "valid-metric",  "valid-tokenize", "valid-every"};
  return std::ranges::count(kChosen, setting) > 0;
}

}  // namespace regard
