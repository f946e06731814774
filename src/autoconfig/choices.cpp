#include "autoconfig/choices.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autoconfig/token_choice.h"
#include "base/fail.h"
#include "data/hold_out.h"
#include "engine/search_settings.h"
#include "metrics/advice.h"

namespace regard {
namespace {

constexpr double kManyPairs = 20'000;

int round_to(double value, int step) {
  return step * static_cast<int>(std::max(1.0, std::round(value / step)));
}

class TextRules : public Rules {
 public:
  TextRules(TrainSpec& spec, const AutoConfigInput& input)
      : Rules(spec),
        train_(input.train),
        valid_(input.valid),
        power_(input.power),
        survey_(survey_pairs(input.train)),
        given_pairs_(survey_.pairs * input.scale) {
    survey_.pairs = given_pairs_ + input.back_translated;
  }

  void apply() {
    if (given_pairs_ == 0) return;
    tokens();
    longest();
    copying();
    architecture();
    depth();
    is_brief_ = writes_sentences() && plan().epochs < plan().epochs_to_converge / 2;
    optimizer();
    batches();

    const Budget budget = plan();
    sizes(budget);
    heads();
    members(budget);
    made_up_stems();
    tags();
    search();
    stand_ins();
    window_guide();
    attention_guide();
    regularizers();
    learning_rate();
    schedule(budget);
    hold_out();
    validation(budget);
    search_tuning();
  }

 private:
  bool is_fine_tuning() const { return !s.fine_tune.empty(); }

  // Whoever names the attention or the score is studying it, and wants the plain network.
  bool plain() const { return stated(s.network.attention) || stated(s.network.score); }

  bool has_pointer() const { return s.network.is_transducer(); }

  bool has_soap() const { return s.hyper.optimizer == OptimizerKind::soap; }

  bool is_transformer() const { return s.network.is_transformer(); }

  bool writes_sentences() const {
    const bool forms = copies_letters(survey_) && !holds_sentences(survey_.source);
    const bool has_forebear = is_fine_tuning() || s.widest_student > 0;
    if (has_forebear && s.network.stand_ins && s.text.target_tokens == TokenKind::subword)
      return true;
    return !forms && (holds_sentences(survey_.source) || holds_sentences(survey_.target));
  }

  // The rules for learning soon were measured on the default network.
  bool hurries() const {
    return is_brief_ && stated(s.limits.max_time) && !plain() && !is_transformer() &&
           !is_fine_tuning();
  }

  // As pronunciations, inflections and transliterations are.
  bool has_ordered_words() const {
    return !writes_sentences() && !s.text.has_subwords() && !plain() && !is_transformer() &&
           keeps_order(survey_);
  }

  Workload workload() const {
    const SideSurvey& target = survey_.target;
    int outputs = s.data.size_for(s.text.target_tokens);
    if (outputs == 0 && s.text.target_tokens != TokenKind::subword) {
      outputs = s.text.target_tokens == TokenKind::word ? target.distinct_words : target.alphabet;
    }
    return {.pairs = survey_.pairs,
            .source_length = tokens_in_line(survey_.source, s.text.source_tokens) + survey_.tags,
            .target_length = tokens_in_line(target, s.text.target_tokens) + 1,
            .sentences = writes_sentences(),
            .layers = (s.network.encoder().layers + s.network.decoder().layers + 1) / 2,
            .outputs = outputs,
            .copies = s.network.copy,
            .has_pointer = has_pointer(),
            .is_transformer = is_transformer(),
            .has_soap = has_soap(),
            .batch = s.hyper.pairs_in_update()};
  }

  double pairs_in_batch() const {
    if (s.hyper.batch_tokens == 0) return s.hyper.pairs_in_update();
    return std::max(1.0, s.hyper.tokens_in_update() / workload().target_length);
  }

  Budget plan() const {
    const double seconds = s.limits.max_time.seconds;
    if (!has_ordered_words()) {
      const double operations =
          seconds > 0 ? seconds * power_.speed : operations_by_default(survey_.pairs);
      return plan_budget(workload(), operations / s.network.members,
                         seconds > 0 && !plain() ? power_.cores : 0);
    }
    if (seconds > 0) return plan_word_budget(workload(), seconds * power_.speed, power_.cores);
    // The fewer the pairs, the more that members add.
    constexpr double kFewest = 500;
    return plan_word_budget(workload(), operations_by_default(std::max(survey_.pairs, kFewest)), 2);
  }

  void tokens() {
    const TokenChoices best = choose_tokens(survey_);
    choose(s.text.source_tokens, best.source.kind).because(best.source.reason);
    choose(s.text.target_tokens, best.target.kind).because(best.target.reason);
    if (survey_.source.letter_case == LetterCase::mixed) return;
    choose(s.text.fold_case, survey_.source.letter_case).because("the sources have no other case");
  }

  void longest() {
    if (!s.network.is_local()) return;
    choose(s.data.max_length, kMostLocalTokens).because("a window costs the same at any length");
  }

  // Whoever sets what only attention has gets attention.
  bool asks_for_attention() const {
    const NetworkSettings& net = s.network;
    const auto any_stated = [&](const auto&... fields) { return (stated(fields) || ...); };
    return plain() || net.encoder_cell == CellKind::self_attention ||
           any_stated(net.input_feeding, net.window, net.renormalize, net.concat_form,
                      net.attention_size, net.location_slots, net.tie_embeddings, net.stand_ins,
                      net.foresight, net.reverse_source, net.step_order, net.maxout_size, s.protect,
                      s.guides.paths, s.hyper.guide_attention, s.hyper.sampled_softmax,
                      s.search.shortlist, s.text.sort_tags);
  }

  void architecture() {
    if (!has_ordered_words() || asks_for_attention() || survey_.tags_have_order) return;
    // With enough pairs, attention that copies inflects better than a pointer does.
    constexpr double kEnoughForAttention = 500;
    if (s.network.copy && survey_.pairs >= kEnoughForAttention) return;
    choose(s.network.architecture, Architecture::transducer)
        .because("each target follows its source from left to right");
  }

  void depth() {
    if (is_transformer()) choose(s.network.layers, 3).because("a Transformer needs depth");
  }

  void heads() {
    const NetworkSettings& net = s.network;
    if (!net.has_heads()) return;
    choose(net.heads, std::gcd(net.hidden_size, net.hidden_size < 512 ? 4 : 8));
    choose(net.feed_forward_size, kFeedForwardFactor * net.hidden_size);
    because("to suit the hidden size");
    if (!is_transformer()) return;
    choose(net.tie_embeddings, true);
    const bool has_own_encoder = !stated(net.cell) && !stated(net.encoder_cell);
    if (has_own_encoder && s.can_share_tokens() && (s.text.has_subwords() || net.copy))
      choose(net.share_embeddings, true);
    because("there are then fewer weights to learn");
  }

  void tags() {
    if (survey_.tags == 0 || (survey_.tags_have_order && !has_pointer())) return;
    choose(s.text.sort_tags, true).because("so that their order does not matter");
  }

  void search() {
    if (writes_sentences() || plain()) return;
    choose(s.search.min_length_ratio, 0.001).because("so that no answer is empty");
    // Attention that copies would then leap over the middle of a long word, to save its cost.
    if (s.network.copy && !has_pointer()) return;
    choose(s.search.length_penalty, 0).because("the likeliest answer wins, and not a long one");
  }

  void sizes(const Budget& budget) {
    constexpr const char* kStudentsReason = "a student is to be small and fast";
    const std::string amount =
        fmt::format("for about {:.0f} target tokens", workload().target_tokens());
    const std::string reason = budget.short_of_time ? amount + " and the time allowed" : amount;
    if (s.text.has_subwords() && !stated(s.data.vocabulary_size)) {
      constexpr int kBytesAndSome = 400;
      const int letters =
          (s.text.source_tokens == TokenKind::subword ? survey_.source.alphabet : 0) +
          (s.text.target_tokens == TokenKind::subword ? survey_.target.alphabet : 0);
      // Embeddings are most of a student's file.
      constexpr int kMostForStudent = 5000;
      const int pieces =
          s.widest_student > 0 ? std::min(budget.subwords, kMostForStudent) : budget.subwords;
      choose(s.data.subwords, round_to(std::max(pieces, letters + kBytesAndSome), 100))
          .because(pieces < budget.subwords ? kStudentsReason : reason);
    }
    const int unit = s.network.has_heads() && stated(s.network.heads) ? 2 * s.network.heads : 1;
    const int widest = s.widest_student > 0 ? s.widest_student : budget.hidden_size;
    choose(s.network.hidden_size, round_to(std::min(budget.hidden_size, widest), unit));
    if (!is_transformer()) {
      choose(s.network.embedding_size,
             embedding_size_for(s.network.hidden_size, writes_sentences()));
    }
    because(stated(s.network.hidden_size) ? "to suit the hidden size"
            : widest < budget.hidden_size ? kStudentsReason
                                          : reason);
  }

  void members(const Budget& budget) {
    const NetworkSettings& net = s.network;
    const bool is_sized = stated(net.hidden_size) || stated(net.layers) ||
                          stated(net.encoder_layers) || stated(net.decoder_layers);
    if (is_sized) return;
    if (budget.encoder_layers > 1)
      choose(net.encoder_layers, budget.encoder_layers)
          .because("a pointer sees one place at a time");
    if (budget.members > 1 && !stated(s.limits.epochs) && !stated(s.limits.max_steps))
      choose(net.members, budget.members)
          .because(fmt::format("there is time to spare, and an ensemble errs less; it is {} times "
                               "as large and slow as one network",
                               budget.members));
  }

  void made_up_stems() {
    if (!s.network.copy || !has_ordered_words()) return;
    const double pairs = survey_.pairs;
    choose(s.hyper.noise.stems, pairs < 500 ? 0.7 : pairs < 5000 ? 0.5 : 0.25);
    because("so that it learns what is done to a word, and not the word");
  }

  void copying() {
    const TokenKind source = s.text.source_tokens;
    const bool spelt = source == TokenKind::character || source == TokenKind::decomposed;
    const bool copies =
        spelt ? copies_letters(survey_) : holds_sentences(survey_.source) && copies_words(survey_);
    if (copies && !plain() && source == s.text.target_tokens) {
      choose(s.network.copy, true);
      because(fmt::format("{:.0f}% of the {} pass from source to target",
                          100 * (spelt ? survey_.copied_letters : survey_.copied_rare_words),
                          spelt ? "letters" : "rare words"));
    }
    if (!s.network.copy) return;
    choose(s.hyper.noise.hiding, 0.02).because("so that it learns to copy what it has never seen");
  }

  void stand_ins() {
    if (has_pointer()) return;
    const bool translates = writes_sentences() && (!plain() || s.network.copy) &&
                            survey_.source.words + survey_.target.words > 3;
    if (s.data.no_protect || !s.text.can_have_stand_ins() || (!translates && s.protect.empty()))
      return;
    choose(s.network.stand_ins, true)
        .because("so that numbers, names and placeholders come through");
  }

  void window_guide() {
    if (s.network.attention != AttentionKind::local_p || is_fine_tuning()) return;
    const bool is_reversed = survey_.same_order < -0.3;
    choose(s.hyper.position_guide, is_reversed ? 0 : 1000);
    because(is_reversed ? "the targets run against their sources' order"
                        : "not in the paper, but the window may never find its place without");
  }

  void attention_guide() {
    if (!writes_sentences() || !s.guides.paths.empty() || (plain() && !is_fine_tuning())) return;
    if (s.hyper.guided_alignment_weight == 0 || has_pointer()) return;
    choose(s.hyper.guide_attention, true).because("so that it points at the word being translated");
    if (!s.is_guided() || !s.network.can_have_foresight()) return;
    choose(s.network.foresight, true)
        .because("so that heat maps and links know the word that came");
  }

  void regularizers() {
    const double tokens = workload().target_tokens();
    const bool ample = tokens >= 1e6;
    const bool scarce = writes_sentences() && tokens < 2e5;
    const double dropout = scarce ? 0.4 : ample ? 0.2 : 0.3;
    // A Transformer drops in three times as many places.
    choose(s.network.dropout, is_brief_ ? 0.1 : is_transformer() ? dropout / 2 : dropout);
    because(is_brief_ ? "the run is too short to overfit" : "for this much data");
    const bool decays =
        has_soap() || (writes_sentences() && s.hyper.optimizer == OptimizerKind::adam);
    if (decays && !plain() && !is_fine_tuning()) {
      // It acts in step with the rate, at each of a long epoch's many updates.
      choose(s.hyper.weight_decay, has_soap() && survey_.pairs >= kManyPairs ? 0.05 : 0.1);
      because("so that it forgets what does not recur");
    }
    if (is_transformer()) {
      if (!is_adam_or_soap(s.hyper.optimizer)) return;
      return choose(s.hyper.balance, true).because("a Transformer then learns far sooner");
    }
    if (has_ordered_words() && s.network.copy) {
      choose(s.network.layer_norm, true);
      if (s.network.dropout > 0) choose(s.network.state_dropout, 0.25);
      because("these help it to keep stems whole");
    }
    if (!writes_sentences() || plain() || has_pointer()) return;
    choose(s.network.layer_norm, true);
    if (!stated(s.network.maxout_size)) choose(s.network.tie_embeddings, true);
    if (s.network.architecture == Architecture::luong) choose(s.network.output_norm, true);
    if (is_adam_or_soap(s.hyper.optimizer)) choose(s.hyper.balance, true);
    if (!ample && !is_brief_ && s.network.dropout > 0) choose(s.network.state_dropout, 0.25);
    because("these help with sentences");
  }

  void optimizer() {
    const Hyperparameters& hyper = s.hyper;
    // A rate or a mean that was given was meant for Adam, and these others ask for cheap updates.
    if (is_fine_tuning() || stated(hyper.learning_rate) || stated(hyper.adam_beta2) ||
        hyper.lazy_updates || hyper.sampled_softmax > 0 || pairs_in_batch() < 32)
      return;
    // For sentences, its updates are worth their cost only in large batches and small networks.
    const int size = stated(s.network.hidden_size) ? s.network.hidden_size : plan().hidden_size;
    const bool gains =
        has_pointer() ? survey_.pairs >= 5000 && survey_.pairs < kManyPairs
                      : hurries() && survey_.pairs >= kManyPairs && size <= 256 && power_.cores > 0;
    if (gains) choose(hyper.optimizer, OptimizerKind::soap).because("it learns sooner than Adam");
  }

  void batches() {
    const int usual = survey_.pairs >= kManyPairs         ? 64
                      : survey_.pairs < 2000 || hurries() ? 16
                                                          : 32;
    // An update of SOAP's costs as much as a small batch of words.
    const int batch = has_soap() && !writes_sentences() ? 2 * usual : usual;
    constexpr double kMostTokensInBatch = 16'000;
    const int long_pairs =
        std::max(2, static_cast<int>(kMostTokensInBatch / workload().target_length));
    if (s.hyper.batch_tokens == 0) {
      choose(s.hyper.batch_size, std::min(batch, long_pairs));
      because(long_pairs < batch ? "the pairs are very long"
                                 : fmt::format("for {:.0f} pairs", survey_.pairs));
    }
  }

  void learning_rate() {
    if (!is_adam_or_soap(s.hyper.optimizer)) return;
    if (is_fine_tuning()) {
      choose(s.hyper.learning_rate, 0.001).because("to keep what the model knows");
    } else if (is_transformer()) {
      const int n = s.network.hidden_size;
      const double rate = n <= 128 ? 0.004 : n <= 256 ? 0.002 : 0.001;
      choose(s.hyper.learning_rate, s.network.pre_norm ? rate : rate / 2);
      because("for a Transformer of this size");
    } else if (has_soap()) {
      choose(s.hyper.learning_rate, s.network.hidden_size <= 256 ? 0.008 : 0.006);
      because("SOAP bears longer steps than Adam");
    } else if (has_ordered_words() && s.network.hidden_size <= 256) {
      choose(s.hyper.learning_rate, s.network.hidden_size <= 128 ? 0.004 : 0.003);
      because("a small network of words bears it");
    } else if (s.network.layer_norm && hurries() && s.network.hidden_size <= 256) {
      choose(s.hyper.learning_rate, 0.005).because("a short run needs long steps");
    } else if (s.network.layer_norm && s.network.hidden_size <= 384) {
      choose(s.hyper.learning_rate, 0.003).because("a small, normalised network bears it");
    }
  }

  void schedule(const Budget& budget) {
    const Limits& limits = s.limits;
    if (stated(limits.max_steps) && !stated(limits.max_time) && !stated(limits.epochs)) {
      choose(s.hyper.schedule, Schedule::plateau).choose(limits.patience, 0);
      return because("a run of --max-steps can then be lengthened exactly");
    }
    const double share = is_fine_tuning() ? 0.25 : 1;
    if (stated(limits.max_time)) {
      choose(limits.epochs, round_to(4 * share * budget.epochs_to_converge, 1));
      because("at most, since more would only overfit");
    } else {
      choose(limits.epochs, round_to(share * budget.epochs, 1)).because("for this much data");
    }
    if (stated(s.hyper.schedule) && s.hyper.schedule != Schedule::linear) return;
    const double epochs = stated(limits.epochs) ? limits.epochs : share * budget.epochs;
    const double steps = epochs * survey_.pairs / pairs_in_batch();
    choose(s.hyper.schedule, Schedule::linear).choose(limits.patience, 0);
    const double warmup =
        is_transformer() ? std::min(1000.0, steps / 8) : std::min(200.0, steps / 20);
    choose(s.hyper.warmup_steps, static_cast<int>(warmup));
    because("the rate rises, then reaches 0 as the run ends");
  }

  void hold_out() {
    const size_t fewest_sources = has_ordered_words() && s.save_split.empty() ? 200 : 100;
    const double fewest_pairs = has_ordered_words() ? 50 : 100;
    if (valid_ != nullptr || stated(s.data.hold_out)) return;
    if (count_sources(train_) < fewest_sources) {
      return choose(s.data.hold_out, 0)
          .because("there are too few sources to spare any for validation");
    }
    const double pairs =
        std::clamp(given_pairs_ / 20, std::min(fewest_pairs, given_pairs_ / 10), 1000.0);
    choose(s.data.hold_out, round_to(pairs, 1))
        .because("to validate on, since there is no --valid");
  }

  bool targets_look_tokenized() const {
    constexpr size_t kEnough = 150;
    std::vector<std::string> lines;
    for (size_t i = 0; i < train_.size(); i += train_.size() / kEnough + 1)
      lines.emplace_back(train_.target(i));
    return looks_tokenized(lines);
  }

  void validation(const Budget& budget) {
    using enum ValidationMetric;
    const double pairs = valid_ != nullptr ? static_cast<double>(valid_->size()) : s.data.hold_out;
    if (pairs == 0 && writes_sentences()) return;
    const ValidationMetric& metric = s.hyper.valid_metric;
    if (!writes_sentences()) {
      choose(metric, s.text.target_tokens == TokenKind::word ? word_error : accuracy);
      because("an output is right or wrong");
    } else if (survey_.target.words < 3) {
      choose(metric, chrf).because("the targets have no spaces for BLEU to go by");
    } else if (given_pairs_ < 10'000) {
      choose(metric, chrf).because("BLEU is mostly noise on so few pairs");
    } else if (targets_look_tokenized()) {
      choose(metric, bleu).choose(s.hyper.valid_tokenize, MetricTokenizer::none);
      because("the targets are tokenised sentences");
    } else {
      choose(metric, bleu).because("the targets are sentences");
    }
    if (pairs == 0) return;
    if (has_soap() && has_pointer() && s.hyper.schedule == Schedule::linear)
      choose(s.hyper.keep, Keep::last).because("an earlier lead would mostly be luck");

    constexpr double kPairsForEachValidated = 50;
    const double batch = pairs_in_batch();
    const double epoch =
        std::max(1.0, std::ceil((survey_.pairs - (valid_ != nullptr ? 0 : pairs)) / batch));
    const double wanted = kPairsForEachValidated * pairs / batch;
    double every = epoch > 5000 ? std::max(5000.0, wanted) : std::ceil(wanted / epoch) * epoch;
    if (!writes_sentences() && s.hyper.schedule == Schedule::linear) {
      constexpr double kPointsInCurve = 8;
      const double epochs = stated(s.limits.epochs) ? s.limits.epochs : budget.epochs;
      every = std::min(every, std::max(1.0, std::floor(epochs / kPointsInCurve)) * epoch);
    }
    choose(s.hyper.valid_every, round_to(every, 1))
        .because("validation then takes little of the time");
  }

  void search_tuning() {
    const SearchDefaults& search = s.search;
    if (!writes_sentences() || plain() || !s.validates() ||
        s.hyper.valid_metric == ValidationMetric::loss || stated(search.length_penalty) ||
        stated(search.min_length_ratio))
      return;
    choose(s.hyper.tune_search, true).because("so that outputs are as long as they should be");
  }

  const TextCorpus& train_;
  const TextCorpus* valid_;
  Power power_;
  Survey survey_;
  double given_pairs_;
  bool is_brief_ = false;
};

}  // namespace

void Rules::because(std::string_view reason) {
  if (const std::string flags = as_flags(chosen_); !flags.empty())
    lines_.push_back(fmt::format("{}: {}", flags, reason));
  chosen_ = {};
}

std::vector<std::string> choose_text_settings(TrainSpec& spec, const AutoConfigInput& input) {
  TextRules rules(spec, input);
  rules.apply();
  return rules.lines();
}

}  // namespace regard
