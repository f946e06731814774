#include "pipeline/preparation.h"

#include <utility>

#include <cmath>
#include "base/fail.h"
#include "base/platform.h"
#include "data/shortlist_learning.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "data/word_translations.h"
#include "tokenize/vocabulary.h"

namespace regard {
namespace {

// Gives `grown` the weights of `base`, which is the same network with as many tokens or fewer. The
// rows of new tokens stay as they are.
void transplant_weights(ModelFile& grown, const ModelFile& base) {
  const auto copy = [](Tensor to, Tensor from) {
    upload<double>(to.slice_rows(0, from.rows).slice_cols(0, from.cols), download<double>(from));
  };
  auto old = base.network->weights().all().begin();
  for (const Weight& weight : grown.network->weights().all()) {
    assert(weight.name == old->name);
    const Tensor from = (old++)->value;
    if (weight.name.ends_with("actions.weight")) {
      // A transducer's actions are two halves, each with a row for every token.
      const int half = from.rows / 2;
      copy(weight.value, from.slice_rows(0, half));
      copy(weight.value.slice_rows(weight.value.rows / 2, half), from.slice_rows(half, half));
      continue;
    }
    if (weight.name.ends_with("actions.bias")) {
      const int half = from.cols / 2;
      copy(weight.value, from.slice_cols(0, half));
      copy(weight.value.slice_cols(weight.value.cols / 2, half), from.slice_cols(half, half));
      continue;
    }
    if (!weight.name.ends_with("encoder.embedding.weight") || base.settings.is_transducer()) {
      copy(weight.value, from);
      continue;
    }
    // The rows of tags and of stand-ins come after the source's tokens, so new tokens move them.
    const int tokens = base.source->size();
    copy(weight.value, from.slice_rows(0, tokens));
    if (base.tags) {
      copy(weight.value.slice_rows(grown.source->size(), grown.tags->size()),
           from.slice_rows(tokens, base.tags->size()));
    }
    if (base.masker) {
      copy(weight.value.slice_rows(grown.codec().token_of({}), kStandInKinds),
           from.slice_rows(base.codec().token_of({}), kStandInKinds));
    }
  }
}

// Values, gradients, two running means and two packed copies.
void check_memory(const Weights& weights) {
  constexpr double kBytesPerWeight = 6 * sizeof(float);
  const double needed = static_cast<double>(weights.count()) * kBytesPerWeight;
  const auto available = static_cast<double>(usable_memory_bytes());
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

std::unique_ptr<Masker> learn_masker(const TrainSettings& settings, const ForEachPair& pairs,
                                     const ModelFile* base) {
  Conventions earlier{{{}, settings.text.source_language}, {{}, settings.text.target_language}};
  if (base != nullptr) earlier = base->masker->conventions();
  for (const std::string& pattern : settings.protect) {
    if (std::ranges::count(earlier.patterns, pattern) == 0) earlier.patterns.push_back(pattern);
  }
  const ForEachTextPair texts = [&](const auto& visit) {
    pairs([&](const Input& source, std::string_view target) { visit(source.text, target); });
  };
  Conventions learnt = learn_conventions(texts, earlier);
  learn_word_translations(learnt, texts, earlier.source_words);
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

void learn_tokenizers(ModelFile& model, const TrainSettings& settings, const TextCorpus& text,
                      const ForEachPair& pairs, const ModelFile* base,
                      std::vector<std::string>& notes) {
  if (base != nullptr && (base->tags != nullptr) != text.has_tags()) {
    refuse("{} {} feature tags, and {} {}; {} --features-column", settings.fine_tune,
           base->tags ? "reads" : "reads no", text.name(), base->tags ? "has none" : "has some",
           base->tags ? "name them with" : "leave out");
  }

  if (model.settings.stand_ins) model.masker = learn_masker(settings, pairs, base);
  const auto lines_of = [&](auto line) -> ForEachLine {
    return [&pairs, line, masker = model.masker.get()](const LineVisitor& visit) {
      pairs([&](const Input& source, std::string_view target) {
        if (masker == nullptr) return visit(line(source, target));
        const MaskedText masked = masker->mask_shared(source.text, target);
        visit_unmasked(
            line(Input{masked.text, source.tags}, masker->mask_target(target, masked).text), visit);
      });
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

  const ForEachLine sources = lines_of([&](const Input& source, std::string_view /*target*/) {
    return to_case(source.text, model.text.fold_case, model.fold_language);
  });
  const ForEachLine targets =
      lines_of([](const Input& /*source*/, std::string_view target) { return target; });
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
    model.target = learn("captions", target, old.target, targets);
  } else if (joint) {
    model.source = learn("two sides", source, old.source, [&](const LineVisitor& visit) {
      sources(visit);
      targets(visit);
    });
    model.target = load_tokenizer(TokenKind::subword, model.source->save());
  } else {
    model.source = learn("source", source, old.source, sources);
    model.target = learn("target", target, old.target, targets);
  }
  if (text.has_tags()) model.tags = learn("tags", {TokenKind::word}, old.tags, tags);
}

void add_network(ModelFile& model, const TrainSettings& settings, const ModelFile* base,
                 std::vector<std::string>& notes) {
  model.network = make_network(model.settings, model.vocabulary_sizes());
  Weights& weights = model.network->weights();
  check_memory(weights);
  weights.allocate_values(DType::f32);
  initialize(weights, settings.hyper.initialization, Random(settings.hyper.seed).at("weights"));
  if (base == nullptr) return;
  transplant_weights(model, *base);
  if (model.text.fold_case != LetterCase::mixed) {
    notes.emplace_back("Sources are folded to one case; --fold-case none would keep theirs");
  }
}

void add_search(ModelFile& model, const TrainSpec& spec, const Corpus& corpus, bool is_mapped,
                const ModelFile* base, Messages& messages) {
  model.search = fit_search(spec, corpus);
  // A list from the new pairs alone would hide what the base model knows.
  if (!model.settings.is_image_model() && !model.settings.is_transducer() &&
      (base == nullptr || !base->shortlist.empty())) {
    constexpr size_t kEnough = 100'000;  // of a mapped corpus's pairs
    Corpus some;
    for (size_t i = 0; is_mapped && i < corpus.size(); i += corpus.size() / kEnough + 1)
      some.push_back(corpus[i]);
    model.shortlist =
        learn_shortlist(is_mapped ? some : corpus, model.source->size(), model.target->size(),
                        base != nullptr ? base->shortlist : Shortlist{});
  }
  if (model.shortlist.empty() && model.search.shortlist && spec.is_given(spec->search.shortlist)) {
    messages.warnings.emplace_back("--shortlist has no effect, since no list suits these pairs");
  }
}

}  // namespace regard
