#include "pipeline/new_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "data/extras/lexicon.h"
#include "data/shortlist_learning.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "data/word_translations.h"
#include "os/machine.h"
#include "tokenize/vocabulary.h"

namespace regard {
namespace {

void copy_corner(Tensor to, Tensor from) {
  upload<double>(to.slice_rows(0, from.rows).slice_cols(0, from.cols), download<double>(from));
}

// A new language's vector is zero, as was that of a model with only one.
void transplant_languages(const Weight& weight, const Weight* old, const ModelFile& grown,
                          const ModelFile& base) {
  upload<double>(weight.value, std::vector<double>(weight.value.size()));
  const std::vector<std::string> known = base.target_languages();
  for (int row = 0; const std::string& language : grown.target_languages()) {
    const auto found = static_cast<int>(std::ranges::find(known, language) - known.begin());
    if (old != nullptr && found < std::ssize(known))
      copy_corner(weight.value.slice_rows(row, 1), old->value.slice_rows(found, 1));
    ++row;
  }
}

// Gives `grown` the weights of `base`, which is the same network with as many tokens or fewer, and
// perhaps without copying. What is new stays as it is.
void transplant_weights(ModelFile& grown, const ModelFile& base) {
  const std::deque<Weight>& earlier = base.network->weights().all();
  for (const Weight& weight : grown.network->weights().all()) {
    const auto old = std::ranges::find(earlier, weight.name, &Weight::name);
    if (weight.name.ends_with("encoder.languages.weight")) {
      transplant_languages(weight, old != earlier.end() ? &*old : nullptr, grown, base);
      continue;
    }
    if (old == earlier.end()) continue;
    const Tensor from = old->value;
    if (weight.name.ends_with("actions.weight")) {
      // A transducer's actions are two halves, each with a row for every token.
      const int half = from.rows / 2;
      copy_corner(weight.value, from.slice_rows(0, half));
      copy_corner(weight.value.slice_rows(weight.value.rows / 2, half),
                  from.slice_rows(half, half));
      continue;
    }
    if (weight.name.ends_with("actions.bias")) {
      const int half = from.cols / 2;
      copy_corner(weight.value, from.slice_cols(0, half));
      copy_corner(weight.value.slice_cols(weight.value.cols / 2, half),
                  from.slice_cols(half, half));
      continue;
    }
    if (!weight.name.ends_with("encoder.embedding.weight") || base.settings.is_transducer()) {
      copy_corner(weight.value, from);
      continue;
    }
    // The rows of tags and of stand-ins come after the source's tokens, so new tokens move them.
    const auto own_tokens = [](const ModelFile& of) {
      return of.settings.share_embeddings ? 0 : of.source->size();
    };
    const auto tags = [](const ModelFile& of) { return of.tags ? of.tags->size() : 0; };
    const auto move = [&](int to, int first, int count) {
      if (count > 0) copy_corner(weight.value.slice_rows(to, count), from.slice_rows(first, count));
    };
    move(0, 0, own_tokens(base));
    move(own_tokens(grown), own_tokens(base), tags(base));
    move(own_tokens(grown) + tags(grown), own_tokens(base) + tags(base),
         base.settings.stand_ins ? kStandInKinds : 0);
  }
}

// Values, gradients, two running means and two packed copies.
void check_memory(const Weights& weights) {
  constexpr double kBytesPerWeight = 6 * sizeof(float);
  const double needed = static_cast<double>(weights.count()) * kBytesPerWeight;
  const auto available = static_cast<double>(os::usable_memory_bytes());
  if (needed > available) {
    refuse(
        "training {} weights takes about {:.1f} GB, and this process may use {:.1f} GB; lower "
        "--hidden-size, --layers or --vocabulary-size",
        weights.count(), needed / 1e9, available / 1e9);
  }
}

// Unless told otherwise, search must be able to read and write whatever was trained on.
SearchDefaults fit_search(const TrainSpec& spec, const Corpus& corpus) {
  SearchDefaults search = spec->search;
  size_t longest = spec->network.is_local() ? kMostLocalTokens : 0;
  double ratio = 0;
  for (size_t i = 0; i < corpus.size(); ++i) {
    const size_t source = corpus[i].source_size();
    const auto target = static_cast<double>(corpus.target[i].size());
    longest = std::max(longest, source);
    ratio = std::max(
        ratio, std::ceil((target + 1 - search.max_length_margin) / static_cast<double>(source)));
  }
  if (spec.origin(spec->search.max_input_length) < Origin::preset) {
    search.max_input_length = std::max(search.max_input_length, static_cast<int>(longest));
  }
  if (spec.origin(spec->search.max_length_ratio) < Origin::preset) {
    search.max_length_ratio = std::clamp(ratio, search.max_length_ratio, 1000.0);
  }
  return search;
}

std::unique_ptr<Masker> learn_masker(const TrainSettings& settings, const TextSettings& text,
                                     const ForEachPair& pairs, const TextCorpus& lexicon,
                                     const ModelFile* base, const ModelFile* known,
                                     const Workers* workers) {
  Conventions earlier{{{}, text.source_language}, {{}, text.target_language}};
  if (base != nullptr && base->settings.stand_ins) {
    earlier.patterns = base->each_direction().front().masker->conventions().patterns;
    if (known != nullptr) earlier = known->masker->conventions();
  }
  for (const std::string& pattern : settings.protect) {
    if (std::ranges::count(earlier.patterns, pattern) == 0) earlier.patterns.push_back(pattern);
  }
  const ForEachTextPair texts = [&](const auto& visit) {
    pairs([&](const Input& source, std::string_view target) { visit(source.text, target); });
  };
  Conventions learnt = learn_conventions(texts, earlier);
  learn_word_translations(learnt, texts, earlier.source_words, workers);
  if (lexicon.size() > 0) add_entries(learnt, lexicon);
  return std::make_unique<Masker>(std::move(learnt));
}

// The text between its stand-ins.
void visit_unmasked(std::string_view text, const LineVisitor& visit) {
  for (size_t start = 0, end = 0; start < text.size(); start = end + kStandInBytes) {
    end = std::min(find_stand_in(text, start), text.size());
    visit(text.substr(start, end - start));
  }
}

}  // namespace

const ModelFile* earlier_direction(const ModelFile* base, const ModelFile& model,
                                   const ModelFile& direction) {
  if (base == nullptr || model.directions.empty()) return base;
  if (!base->directions.empty()) return base->find_direction(direction.text.languages());
  const bool is_unnamed = base->text.languages().empty() && &direction == model.directions.data();
  return is_unnamed || base->text.languages() == direction.text.languages() ? base : nullptr;
}

void learn_tokenizers(ModelFile& model, const TrainSettings& settings, const TrainingData& data,
                      std::span<const ForEachPair> pairs, const ModelFile* base,
                      const Workers* workers, std::vector<std::string>& notes) {
  const TextCorpus& text = data.train;
  if (base != nullptr && (base->tags != nullptr) != text.has_tags()) {
    refuse("{} {} feature tags, and {} {}; {} --features-column", settings.fine_tune,
           base->tags ? "reads" : "reads no", text.name(), base->tags ? "has none" : "has some",
           base->tags ? "name them with" : "leave out");
  }

  const std::span<ModelFile> directions = model.each_direction();
  for (size_t d = 0; d < directions.size() && model.settings.stand_ins; ++d) {
    ModelFile& each = directions[d];
    each.masker =
        learn_masker(settings, each.text, pairs[d], data.lexicon.in(each.text.languages()), base,
                     earlier_direction(base, model, each), workers);
  }
  // Masking is most of a pass, so one pass serves all the sides that a tokeniser is for.
  const auto lines_of = [&](auto... sides) -> ForEachLine {
    return [&, sides...](const LineVisitor& visit) {
      for (size_t d = 0; d < directions.size(); ++d) {
        pairs[d](
            [&, masker = directions[d].masker.get()](const Input& source, std::string_view target) {
              if (masker == nullptr) return (visit(sides(source, target)), ...);
              const MaskedText masked = masker->mask_shared(source.text, target);
              const std::string wanted = masker->mask_target(target, masked).text;
              (visit_unmasked(sides(Input{masked.text, source.tags}, wanted), visit), ...);
            });
      }
      // Subwords can spell any entry, and a long list would choose them all.
      for (size_t i = 0; i < data.lexicon.size() && !model.text.has_subwords(); ++i)
        (visit(sides(data.lexicon.input(i), data.lexicon.target(i))), ...);
    };
  };
  const auto plan_for = [&](TokenKind kind, const std::string& existing_model) {
    return TokenizerPlan{kind, settings.data.size_for(kind), settings.data.min_count,
                         existing_model};
  };
  const auto learn = [&](std::string_view side, const TokenizerPlan& plan, const Tokenizer* old,
                         const ForEachLine& lines) {
    try {
      if (old != nullptr) {
        std::unique_ptr<Tokenizer> grown = grow_tokenizer(*old, plan, lines);
        notes.push_back(
            fmt::format("For the {}: {} new tokens", side, grown->size() - old->size()));
        return grown;
      }
      LearntTokenizer learnt = learn_tokenizer(plan, lines);
      for (const std::string& note : learnt.notes) {
        notes.push_back(fmt::format("For the {}: {}", side, note));
      }
      return std::move(learnt.tokenizer);
    } catch (const InputError& error) {
      refuse("the {} of {}: {}", side, text.name(), error.what());
    }
  };

  const auto source_of = [&](const Input& source, std::string_view /*target*/) {
    return to_case(source.text, model.text.fold_case, model.fold_language);
  };
  const auto target_of = [](const Input& /*source*/, std::string_view target) { return target; };
  const ForEachLine tags = lines_of(
      [](const Input& source, std::string_view /*target*/) { return spaced_tags(source.tags); });
  const Codec old = base != nullptr ? base->codec() : Codec{};
  const TokenizerPlan source = plan_for(model.text.source_tokens, settings.source_tokenizer);
  const TokenizerPlan target = plan_for(model.text.target_tokens, settings.target_tokenizer);
  // To be copied, a name must be cut into the same pieces on both sides.
  const bool joint = model.settings.copy && source.kind == TokenKind::subword &&
                     target.kind == TokenKind::subword && source.existing_model.empty() &&
                     target.existing_model.empty() &&
                     (base == nullptr || old.source->save() == old.target->save());
  if (model.settings.is_image_model()) {
    model.source = empty_vocabulary();
    model.target = learn("captions", target, old.target, lines_of(target_of));
  } else if (joint || model.settings.share_embeddings) {
    model.source = learn("two sides", source, old.source, lines_of(source_of, target_of));
    model.target = model.source;
  } else {
    model.source = learn("source", source, old.source, lines_of(source_of));
    model.target = learn("target", target, old.target, lines_of(target_of));
  }
  if (text.has_tags()) model.tags = learn("tags", {TokenKind::word}, old.tags, tags);
  model.update_directions();
}

void add_network(ModelFile& model, const TrainSettings& settings, const ModelFile* base,
                 std::vector<std::string>& notes) {
  model.network = make_network(model.settings, model.vocabulary_sizes());
  Weights& weights = model.network->weights();
  check_memory(weights);
  weights.allocate_values(DType::f32);
  initialize(weights, settings.hyper.initialization, Random(settings.hyper.seed).at("weights"),
             settings.hyper.balance);
  model.update_directions();
  if (base == nullptr) return;
  transplant_weights(model, *base);
  if (model.text.fold_case != LetterCase::mixed) {
    notes.emplace_back("Sources are folded to one case; --fold-case none would keep theirs");
  }
}

void add_search(ModelFile& model, const TrainSpec& spec, const Corpus& corpus, bool is_mapped,
                const ModelFile* base, Messages& messages) {
  model.search = fit_search(spec, corpus);
  model.update_directions();
  for (ModelFile& each : model.each_direction()) {
    const ModelFile* known = earlier_direction(base, model, each);
    // A list from the new pairs alone would hide what the base model knows.
    if (model.settings.is_image_model() || model.settings.is_transducer() ||
        (known != nullptr && known->shortlist.empty()))
      continue;
    constexpr size_t kEnough = 100'000;  // of a mapped corpus's pairs
    const bool takes_all = !is_mapped && model.directions.empty();
    Corpus some;
    for (size_t i = 0; !takes_all && i < corpus.size();
         i += is_mapped ? corpus.size() / kEnough + 1 : 1) {
      if (model.find_direction(corpus.part_of(i).label.languages) == &each)
        some.push_back(corpus[i]);
    }
    each.shortlist =
        learn_shortlist(takes_all ? corpus : some, model.source->size(), model.target->size(),
                        known != nullptr ? known->shortlist : Shortlist{});
  }
  if (!model.has_shortlist() && model.search.shortlist && spec.is_given(spec->search.shortlist)) {
    messages.warnings.emplace_back("--shortlist has no effect, since no list suits these pairs");
  }
}

}  // namespace regard
