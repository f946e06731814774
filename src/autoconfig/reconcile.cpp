#include "autoconfig/reconcile.h"

#include "base/fail.h"
#include "metrics/advice.h"
#include "train/optimizers/optimizer.h"
#include "train/schedule/step_plan.h"

namespace regard {
namespace {

Options preset_for(const TrainSpec& spec) {
  const TrainSettings& s = *spec;
  Options preset = preset_options(s.preset);
  if (s.captions.pictures.is_given() && s.preset == Preset::none) {
    preset = preset_options(Preset::show_attend_tell);
    if (!s.fine_tune.empty()) preset = without<NetworkSettings>(preset);
  }
  // The penalty is the paper's for soft attention alone.
  if (s.network.attention == AttentionKind::hard) preset.erase("doubly-stochastic");
  // A preset's rate is for the preset's optimiser.
  if (spec.is_given(s.hyper.optimizer) &&
      spec[s.hyper.optimizer].text() != preset.value("optimizer")) {
    preset.erase("learning-rate");
  }
  return preset;
}

// Whether a side's own flag has the say. As a flag, --tokens beats what a file says of one side.
bool has_own_tokens(const TrainSpec& spec, const TokenKind& side) {
  return spec.is_given(side) && spec.origin(side) >= spec.origin(spec->tokens);
}

void set_tokens(TrainSpec& spec, std::string_view name, const TokenKind& side,
                const std::string& tokenizer) {
  if (tokenizer.empty()) {
    if (!has_own_tokens(spec, side)) spec.set(side, spec->tokens, spec.origin(spec->tokens));
  } else if (!has_own_tokens(spec, side) || side == TokenKind::subword) {
    spec.set(side, TokenKind::subword, Origin::flag);
  } else {
    refuse("--{0}-tokenizer gives subwords, but --{0}-tokens asks for another kind; leave one out",
           name);
  }
}

// What the user says of both sides beats what anything weaker says of one.
template <class T>
void overrule_side(TrainSpec& spec, const T& both, const T& side, T unset) {
  if (spec.is_given(both) && spec.origin(both) > spec.origin(side))
    spec.set(side, unset, spec.origin(both));
}

void reconcile_limits(TrainSpec& spec) {
  Limits& limits = spec->limits;
  const bool timed = limits.max_time.seconds > 0 || !StepPlan(limits.step_plan).text().empty();
  const bool other_limit = limits.max_steps > 0 || timed;
  if (other_limit) spec.set(limits.epochs, 0, Origin::built_in);
  if (limits.epochs > 0 || other_limit) return;
  if (!spec->validates() || limits.patience == 0) {
    refuse("with --epochs 0 this run would never end; add --max-steps, --max-time or --valid");
  }
  if (spec->hyper.schedule == Schedule::linear && spec->hyper.decay_steps == 0) {
    refuse(
        "--schedule linear needs to know the last update; add --epochs, --max-steps, --max-time or "
        "--decay-steps");
  }
}

// What the configuration that `info` prints has unasked gives way to the user's other choices.
void reconcile_guidance(TrainSpec& spec) {
  bool& guide = spec->hyper.guide_attention;
  const bool has_no_place = !spec->guides.paths.empty() || !spec->network.attends();
  if (has_no_place && spec.is_given(guide) && !spec.is_deliberate(guide)) guide = false;

  bool& foresight = spec->network.foresight;
  const bool learns = spec->is_guided() && spec->hyper.guided_alignment_weight > 0;
  if (!foresight || !spec.is_given(foresight) || learns || !spec->fine_tune.empty()) return;
  if (spec.is_deliberate(foresight))
    refuse("--foresight learns from links; add --guide-attention with a weight, or leave it out");
  foresight = false;
}

void reconcile_stand_ins(TrainSpec& spec) {
  bool& stand_ins = spec->network.stand_ins;
  const bool can_have = spec->text.can_have_stand_ins() && !spec->network.is_image_model();
  if (!stand_ins || (can_have && !spec->data.no_protect)) return;
  if (spec.origin(stand_ins) == Origin::model)
    refuse(
        "the model has learnt to read stand-ins; leave out --no-protect, and give it to "
        "`translate`");
  if (spec.is_deliberate(stand_ins))
    refuse("--stand-ins needs text in subwords or characters, and no --no-protect; leave one out");
  stand_ins = false;
}

void reconcile_sharing(TrainSpec& spec) {
  const TrainSettings& s = *spec;
  bool& shares = spec->network.share_embeddings;
  if (!shares || s.can_share_tokens()) return;
  if (spec.is_deliberate(shares)) {
    refuse(
        "--share-embeddings needs one kind of token on both sides, and one SentencePiece model if "
        "any; leave it out");
  }
  shares = false;
}

void check_kind_of_source(const TrainSettings& s) {
  const bool reads_pictures = s.network.is_image_model();
  if (reads_pictures != s.captions.pictures.is_given()) {
    refuse("{}",
           reads_pictures
               ? "this model reads pictures; say where they are with --images FOLDER"
               : "this model reads text; for pictures, use --preset show-attend-tell or no preset");
  }
  const bool is_guided = s.is_guided();
  const char* guide = s.hyper.guide_attention ? "--guide-attention" : "--guided-alignment";
  if (s.hyper.guide_attention && !s.guides.paths.empty()) {
    refuse(
        "--guide-attention learns its own links, and --guided-alignment gives yours; choose one");
  }
  if (reads_pictures && s.remember) refuse("--remember is for text; leave it out for pictures");
  if (reads_pictures && is_guided) {
    refuse("{} links words to words; leave it out for pictures", guide);
  }
  if (!reads_pictures && s.hyper.attention_losses.doubly_stochastic > 0) {
    refuse("--doubly-stochastic is for pictures; leave it out");
  }
  if (is_guided && s.network.is_transducer())
    refuse("{} is for attention, and a transducer has a pointer; leave one out", guide);
  if (is_guided && !s.network.attends()) {
    refuse("{} needs attention to guide, and this network has none", guide);
  }
}

Options structure_of(const NetworkSettings& network, const TextSettings& text) {
  return Layered(network).structure().override_with(Layered(text).structure());
}

}  // namespace

void apply_preset(TrainSpec& spec) {
  spec.apply(preset_for(spec), Origin::preset);
  const TrainSettings& s = *spec;
  if (take_switch(spec->protect) == false)
    spec.set(s.data.no_protect, true, spec.origin(s.protect));
  overrule_side(spec, s.network.layers, s.network.decoder_layers, 0);
  overrule_side(spec, s.network.cell, s.network.decoder_cell, CellKind::unset);
  if (!s.captions.pictures.is_given()) {
    overrule_side(spec, s.network.layers, s.network.encoder_layers, 0);
    overrule_side(spec, s.network.cell, s.network.encoder_cell, CellKind::unset);
    set_tokens(spec, "source", s.text.source_tokens, s.source_tokenizer);
  } else if (has_own_tokens(spec, s.text.source_tokens) ? s.text.source_tokens != TokenKind::word
                                                        : !s.source_tokenizer.empty()) {
    refuse("a picture has no tokens; leave out --source-tokens and --source-tokenizer");
  } else {
    spec.set(s.text.source_tokens, TokenKind::word, Origin::flag);
  }
  set_tokens(spec, "target", s.text.target_tokens, s.target_tokenizer);
}

void inherit_from(const ModelFile& base, TrainSpec& spec) {
  const TrainSettings& s = *spec;
  for (const std::string* tokenizer : {&s.source_tokenizer, &s.target_tokenizer}) {
    if (tokenizer->empty()) continue;
    refuse("--fine-tune keeps the tokens of {}; leave out --{}", s.fine_tune,
           spec[*tokenizer].info.name);
  }
  spec.inherit(s.network, base.settings);
  spec.inherit(s.text, base.text);
  spec.inherit(s.search, base.search);
  if (!base.is_guided()) spec.set(s.hyper.guide_attention, false, Origin::model);
  spec.set(s.hyper.balance, base.training.contains("balance"), Origin::model);
  if (base.quantized) spec.set(s.search.shortlist, false, Origin::model);
  if (base.settings.is_image_model())
    spec.set(s.data.plain_captions, base.has_plain_captions, Origin::model);

  TrainSpec asked = spec;
  reconcile(asked);
  Options theirs = structure_of(base.settings, base.text);
  Options ours = structure_of(asked->network, asked->text);
  name_both_sides(theirs, ours);
  if (base.settings.is_transformer()) theirs.set("embedding-size", ours.value("embedding-size"));
  // These only add weights, unless they change a transducer's actions.
  for (const char* name : {"copy", "stand-ins"}) {
    if (ours.value(name) == "true" && !base.settings.is_transducer()) theirs.set(name, "true");
  }
  if (const auto name = first_difference(ours, theirs)) {
    refuse("{} has {}, which --fine-tune cannot change to '{}'; leave out {}", s.fine_tune,
           theirs.contains(*name) ? fmt::format("--{} '{}'", *name, theirs.value(*name))
                                  : "the default --" + *name,
           ours.value(*name),
           s.preset == Preset::none ? "that setting" : "that setting and --preset");
  }
}

void name_both_sides(Options& a, Options& b) {
  for (const std::string shared : {"layers", "cell"}) {
    const std::string encoder = "encoder-" + shared;
    if (!a.contains(encoder) && !b.contains(encoder)) continue;
    for (Options* options : {&a, &b}) {
      if (!options->contains(encoder)) options->set(encoder, options->value(shared));
      options->set("decoder-" + shared, options->value(shared));
      options->erase(shared);
    }
  }
}

void reconcile(TrainSpec& spec) {
  if (spec->has_valid) spec->data.hold_out = 0;
  reconcile_limits(spec);
  Hyperparameters& hyper = spec->hyper;
  if (hyper.learning_rate == 0) hyper.learning_rate = default_rate(hyper.optimizer);
  // Falling from the first step, the rate would be a tenth by the hundredth.
  if (hyper.schedule == Schedule::inverse_sqrt)
    spec.set(hyper.warmup_steps, 1000, Origin::built_in);
  if (hyper.valid_metric == ValidationMetric::bleu && is_chinese(spec->text.target_language)) {
    spec.set(hyper.valid_tokenize, MetricTokenizer::zh, Origin::built_in);
  }
  if (spec->network.is_transducer() && spec.is_deliberate(spec->text.sort_tags) &&
      !spec->text.sort_tags)
    refuse("a transducer takes its tags as a set; leave out --no-sort-tags, or the architecture");
  reconcile_guidance(spec);
  reconcile_stand_ins(spec);
  reconcile_sharing(spec);
  spec->network.reconcile(spec);
  check_kind_of_source(*spec);
}

std::vector<std::string> setting_warnings(const TrainSpec& spec) {
  TrainSpec asked = spec;
  asked->network.reconcile(asked);
  std::vector<std::string> warnings = asked.unused();
  if (spec->network.copy && spec->network.is_local()) {
    warnings.emplace_back(
        "--copy looks at the whole source for each token, so time is not linear in length as it is "
        "for local attention alone");
  }
  if (spec->network.foresight && !spec->is_guided() && !spec->fine_tune.empty()) {
    warnings.emplace_back("with no guidance, this model's heat maps and links will grow worse");
  }
  if (!spec->guides.paths.empty() && spec->hyper.noise.splitting > 0) {
    warnings.emplace_back("a pair that --subword-dropout splits anew is not guided in that update");
  }
  return warnings;
}

}  // namespace regard
