#include "autoconfig/choices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "autoconfig/budget.h"
#include "autoconfig/token_choice.h"
#include "data/hold_out.h"
#include "metrics/advice.h"
#include "model_file/model_file.h"
#include "search/search_settings.h"
#include "train/hyperparameters.h"

namespace regard {
namespace {

int round_to(double value, int step) {
  return step * static_cast<int>(std::max(1.0, std::round(value / step)));
}

// Each choice sees those before it.
class Chooser {
 public:
  Chooser(const TextCorpus& train, const TextCorpus* valid, const AutoConfigInput& given)
      : train_(train),
        valid_(valid),
        given_(given),
        survey_(survey_pairs(train)),
        settled_(given.stated) {
    survey_.pairs *= given.scale;
  }

  std::vector<Choice> choose() {
    if (survey_.pairs == 0) return {};
    tokens();
    longest();
    depth();
    const Budget budget = plan_budget(workload(), operations());
    sizes(budget);
    copying();
    window_guide();
    regularizers(budget);
    optimizer();
    schedule(budget);
    hold_out();
    validation();
    keeping();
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

  // Whoever names the attention or the score is studying it, and wants the plain network.
  bool plain() const { return stated("attention") || stated("score"); }

  bool writes_sentences() const {
    const bool forms = copies_letters(survey_) && !holds_sentences(survey_.source);
    return !forms && (holds_sentences(survey_.source) || holds_sentences(survey_.target));
  }

  Workload workload() const {
    const auto text = settled<TextSettings>();
    const SideSurvey& target = survey_.target;
    int outputs = settled<DataSettings>().size_for(text.target_tokens);
    if (outputs == 0 && text.target_tokens != TokenKind::subword) {
      outputs = text.target_tokens == TokenKind::word ? target.distinct_words : target.alphabet;
    }
    return {.pairs = survey_.pairs,
            .source_length = tokens_in_line(survey_.source, text.source_tokens) + survey_.tags,
            .target_length = tokens_in_line(target, text.target_tokens) + 1,
            .sentences = writes_sentences(),
            .layers = settled<NetworkSettings>().layers,
            .outputs = outputs};
  }

  double pairs_in_batch() const {
    const auto hyper = settled<Hyperparameters>();
    if (hyper.batch_tokens == 0) return hyper.pairs_in_update();
    return std::max(1.0, hyper.tokens_in_update() / workload().target_length);
  }

  double operations() const {
    const double seconds = settled<Limits>().max_time.seconds;
    return seconds > 0 ? seconds * given_.speed : operations_by_default(survey_.pairs);
  }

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

  void longest() {
    if (!settled<NetworkSettings>().is_local()) return;
    add({{"max-length", std::to_string(kMostLocalTokens)}},
        "a window costs the same at any length");
  }

  void depth() {
    if (writes_sentences() || plain() || stated("hidden-size")) return;
    if (workload().target_tokens() >= 2e5)
      add({{"layers", "2"}}, "depth beats width on a long word list");
  }

  void sizes(const Budget& budget) {
    const std::string amount =
        fmt::format("for about {:.0f} target tokens", workload().target_tokens());
    const std::string reason = budget.short_of_time ? amount + " and the time allowed" : amount;
    const auto text = settled<TextSettings>();
    if (text.has_subwords() && !stated("vocabulary-size")) {
      constexpr int kBytesAndSome = 400;
      const int letters = (text.source_tokens == TokenKind::subword ? survey_.source.alphabet : 0) +
                          (text.target_tokens == TokenKind::subword ? survey_.target.alphabet : 0);
      add({{"subwords",
            std::to_string(round_to(std::max(budget.subwords, letters + kBytesAndSome), 100))}},
          reason);
    }
    const int hidden =
        stated("hidden-size") ? settled<NetworkSettings>().hidden_size : budget.hidden_size;
    add({{"hidden-size", std::to_string(hidden)},
         {"embedding-size", std::to_string(embedding_size_for(hidden, writes_sentences()))}},
        stated("hidden-size") ? "to suit the hidden size" : reason);
  }

  void copying() {
    const auto text = settled<TextSettings>();
    const bool spelt =
        text.source_tokens == TokenKind::character || text.source_tokens == TokenKind::decomposed;
    const bool copies =
        spelt ? copies_letters(survey_) : holds_sentences(survey_.source) && copies_words(survey_);
    if (copies && !plain() && text.source_tokens == text.target_tokens) {
      add({{"copy", "true"}},
          fmt::format("{:.0f}% of the {} pass from source to target",
                      100 * (spelt ? survey_.copied_letters : survey_.copied_rare_words),
                      spelt ? "letters" : "rare words"));
    }
    if (settled<NetworkSettings>().copy) {
      add({{"hide-copies", "0.02"}}, "so that it learns to copy what it has never seen");
    }
  }

  void window_guide() {
    if (settled<NetworkSettings>().attention != AttentionKind::local_p || given_.fine_tuning)
      return;
    if (survey_.same_order < -0.3) {
      add({{"position-guide", "0"}}, "the targets run against their sources' order");
    } else {
      add({{"position-guide", "1000"}},
          "not in the paper, but the window may never find its place without");
    }
  }

  void regularizers(const Budget& budget) {
    const double tokens = workload().target_tokens();
    const bool ample = tokens >= 1e6;
    const bool scarce = writes_sentences() && tokens < 2e5;
    const bool brief =
        writes_sentences() && !scarce && budget.epochs < budget.epochs_to_converge / 2;
    add({{"dropout", ample || brief ? "0.2"
                     : scarce       ? "0.4"
                                    : "0.3"}},
        brief && !ample ? "the run is too short to overfit" : "for this much data");
    if (!writes_sentences() || plain()) return;
    Options extras{{"layer-norm", "true"}};
    if (!stated("maxout-size")) extras.set("tie-embeddings", "true");
    if (!ample && !brief && settled<NetworkSettings>().dropout > 0)
      extras.set("state-dropout", "0.25");
    add(extras, "these help with sentences");
  }

  void optimizer() {
    const bool long_word_list = survey_.pairs >= 50'000 && !writes_sentences();
    const int batch = survey_.pairs < 2000     ? 16
                      : survey_.pairs < 20'000 ? 32
                      : long_word_list         ? 128
                                               : 64;
    constexpr double kMostTokensInBatch = 16'000;
    const int long_pairs =
        std::max(2, static_cast<int>(kMostTokensInBatch / workload().target_length));
    if (settled<Hyperparameters>().batch_tokens == 0) {
      add({{"batch-size", std::to_string(std::min(batch, long_pairs))}},
          long_pairs < batch ? "the pairs are very long"
                             : fmt::format("for {:.0f} pairs", survey_.pairs));
    }
    if (settled<Hyperparameters>().optimizer != OptimizerKind::adam) return;
    const auto network = settled<NetworkSettings>();
    if (given_.fine_tuning) {
      add({{"learning-rate", "0.001"}}, "to keep what the model knows");
    } else if (network.layer_norm && network.hidden_size <= 384) {
      add({{"learning-rate", "0.003"}}, "a small, normalised network bears it");
    }
  }

  void schedule(const Budget& budget) {
    if (stated("max-steps") && !stated("max-time") && !stated("epochs")) {
      return add({{"schedule", "plateau"}, {"patience", "0"}},
                 "a run of --max-steps can then be lengthened exactly");
    }
    const double share = given_.fine_tuning ? 0.25 : 1;
    if (stated("max-time")) {
      add({{"epochs", std::to_string(round_to(4 * share * budget.epochs_to_converge, 1))}},
          "at most, since more would only overfit");
    } else {
      add({{"epochs", std::to_string(round_to(share * budget.epochs, 1))}}, "for this much data");
    }
    if (stated("schedule") && settled<Hyperparameters>().schedule != Schedule::linear) return;
    const double epochs = stated("epochs") ? settled<Limits>().epochs : share * budget.epochs;
    const double steps = epochs * survey_.pairs / pairs_in_batch();
    add({{"schedule", "linear"},
         {"patience", "0"},
         {"warmup-steps", std::to_string(static_cast<int>(std::min(200.0, steps / 20)))}},
        "the rate rises, then reaches 0 as the run ends");
  }

  void hold_out() {
    constexpr size_t kFewestSources = 100;
    if (valid_ != nullptr || stated("hold-out")) return;
    if (count_sources(train_) < kFewestSources) {
      return add({{"hold-out", "0"}}, "there are too few sources to spare any for validation");
    }
    const double pairs =
        std::clamp(survey_.pairs / 20, std::min(100.0, survey_.pairs / 10), 1000.0);
    add({{"hold-out", std::to_string(round_to(pairs, 1))}},
        "to validate on, since there is no --valid");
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
    if (!writes_sentences()) {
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
    const double batch = pairs_in_batch();
    const double epoch =
        std::max(1.0, std::ceil((survey_.pairs - (valid_ != nullptr ? 0 : pairs)) / batch));
    const double wanted = kPairsForEachValidated * pairs / batch;
    const double every =
        epoch > 5000 ? std::max(5000.0, wanted) : std::ceil(wanted / epoch) * epoch;
    add({{"valid-every", std::to_string(round_to(every, 1))}},
        "validation then takes little of the time");
  }

  // Validation would otherwise favour a model that has not yet learnt its training pairs.
  void keeping() {
    const auto hyper = settled<Hyperparameters>();
    const bool right_or_wrong = hyper.valid_metric == ValidationMetric::accuracy ||
                                hyper.valid_metric == ValidationMetric::word_error;
    if (valid_ == nullptr || !right_or_wrong || hyper.schedule != Schedule::linear) return;
    const size_t contradicted = count_contradictions(train_, *valid_);
    if (20 * contradicted <= valid_->size() || 2 * contradicted > valid_->size()) return;
    add({{"keep", "last"}},
        fmt::format("training gives {} validation sources another answer, which skews the score",
                    contradicted));
  }

  const TextCorpus& train_;
  const TextCorpus* valid_;
  const AutoConfigInput& given_;
  Survey survey_;
  Options settled_;
  std::vector<Choice> choices_;
};

}  // namespace

std::string Choice::describe() const {
  std::string flags;
  for (const auto& [name, uses] : settings.all()) {
    const std::string value = settings.value(name);
    flags += fmt::format("{}--{}{}", flags.empty() ? "" : " ", value == "false" ? "no-" : "", name);
    if (value != "true" && value != "false") flags += ' ' + value;
  }
  return flags + ": " + reason;
}

std::vector<Choice> choose_settings(const TextCorpus& train, const TextCorpus* valid,
                                    const AutoConfigInput& given) {
  return Chooser(train, valid, given).choose();
}

bool is_chosen_from_data(std::string_view setting) {
  constexpr std::string_view kChosen[] = {
      "tokens",         "source-tokens",  "target-tokens", "fold-case",
      "subwords",       "hold-out",       "copy",          "hide-copies",
      "hidden-size",    "embedding-size", "dropout",       "layer-norm",
      "tie-embeddings", "state-dropout",  "learning-rate", "batch-size",
      "epochs",         "schedule",       "patience",      "warmup-steps",
      "valid-metric",   "valid-tokenize", "valid-every",   "position-guide",
      "layers",         "max-length",     "keep"};
  return std::ranges::count(kChosen, setting) > 0;
}

}  // namespace regard
