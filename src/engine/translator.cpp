#include "engine/translator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "align/posterior.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "engine/attention_figure.h"
#include "faithful/faults.h"
#include "search/batching.h"

namespace regard {
namespace {

bool same_tokens(const Tokenizer& a, const Tokenizer& b) {
  return &a == &b || (a.kind() == b.kind() && a.save() == b.save());
}

// Whether two models find the same positions in a line.
bool same_source(const ModelFile& a, const ModelFile& b) {
  return same_tokens(*a.source, *b.source) && a.text.fold_case == b.text.fold_case &&
         a.fold_language == b.fold_language && a.settings.stand_ins == b.settings.stand_ins;
}

std::string how_to_share_tokens(const ModelFile& a, const ModelFile& b) {
  if (a.settings.copy != b.settings.copy && a.target->kind() == TokenKind::subword &&
      b.target->kind() == TokenKind::subword) {
    return "only one has --copy, which learns its subwords from both sides together, so train all "
           "members with --copy or all with --no-copy";
  }
  if (a.settings.stand_ins != b.settings.stand_ins)
    return "only one has --stand-ins, which learns its tokens from other text, so train all "
           "members with that or all with --no-stand-ins";
  const Options ours = a.all_settings();
  const Options theirs = b.all_settings();
  const char* size = a.target->kind() == TokenKind::subword ? "subwords" : "min-count";
  for (const char* flag : {"target-tokens", "vocabulary-size", size, "hold-out"}) {
    if (ours.value(flag) == theirs.value(flag)) continue;
    return fmt::format("they differ in --{}, so train all members with one value of that", flag);
  }
  return "train its members on the same text with the same token settings";
}

std::vector<const Network*> networks_of(std::span<const ModelFile* const> models) {
  std::vector<const Network*> networks;
  for (const ModelFile* model : models) {
    if (!same_tokens(*model->target, *models.front()->target)) {
      refuse("model {} of the ensemble has another target vocabulary than the first; {}",
             networks.size() + 1, how_to_share_tokens(*models.front(), *model));
    }
    if ((model->tags == nullptr) != (models.front()->tags == nullptr)) {
      refuse(
          "only some models of the ensemble read feature tags; give models that all do, or none");
    }
    networks.push_back(model->network.get());
  }
  return networks;
}

std::vector<size_t> attending_models(std::span<const ModelFile* const> models) {
  std::vector<size_t> attending;
  for (size_t n = 0; n < models.size(); ++n) {
    if (models[n]->settings.attends() &&
        (attending.empty() || same_source(*models[n], *models[attending[0]]))) {
      attending.push_back(n);
    }
  }
  return attending;
}

BeamOptions beam_options(std::span<const ModelFile* const> models, const SearchSettings& settings) {
  const Codec codec = models.front()->codec();
  std::vector<Token> banned = codec.target->banned_tokens();
  if (!settings.allow_unknown || models.front()->settings.is_image_model()) banned.push_back(kUnk);
  return {.beam_size = settings.width(),
          .length_penalty = settings.model.length_penalty,
          .mixture = settings.ensemble,
          .banned = std::move(banned),
          .keep_attention = settings.needs_attention(),
          .keep_eos_attention = !settings.has_markup(),
          .text_of =
              [codec](std::span<const Token> tokens, const SearchInput& input) {
                return codec.write(tokens, input.sources.front());
              },
          .shares_extended_vocab = can_point_together(models),
          .look = settings.model.look,
          .sampling = settings.sampling(),
          .seed = static_cast<uint64_t>(settings.seed)};
}

}  // namespace

bool can_point_together(std::span<const ModelFile* const> models) {
  const ModelFile& first = *models.front();
  return std::ranges::all_of(models, [&](const ModelFile* model) {
    return model->codec().points() && model->settings.copy == first.settings.copy &&
           (model->settings.copy ? same_source(*model, first) : first.settings.stand_ins);
  });
}

Translator::Translator(Backend& backend, std::vector<const ModelFile*> models,
                       const SearchSettings& settings, const Masker* masker)
    : backend_(&backend),
      models_(std::move(models)),
      attending_(attending_models(models_)),
      settings_(settings),
      masker_(masker),
      options_(beam_options(models_, settings)),
      search_(backend, networks_of(models_), options_),
      searchers_(backend.workers ? backend.workers->size() : 0) {
  if (settings.n_best > settings.width() && settings.mbr > 0)
    refuse("--n-best {0} is more than --mbr {1} draws; raise that to {0} or more", settings.n_best,
           settings.mbr);
  if (settings.n_best > settings.width()) {
    refuse("--n-best {0} is more than the beam of {1} can hold; add --beam-size {0} or more",
           settings.n_best, settings.model.beam_size);
  }
  if (attending_.empty() && settings.needs_attention()) {
    refuse("{} needs attention, and this model was trained with none; leave the flag out",
           settings.replaces_unknown() ? "replacing unknown words"
           : settings.alignments       ? "aligning words"
                                       : "showing the attention");
  }
  if (settings.posterior && !settings.alignments)
    refuse("--posterior is for --alignments; add that");
  if (settings.posterior) check_posterior_offset(settings.alignment_offset);
  const TokenKind target_kind = models_.front()->target->kind();
  if (settings.dictionary && (target_kind == TokenKind::subword || !settings.allow_unknown)) {
    refuse("--dictionary replaces <unk>, which is never written {}; leave out --dictionary",
           settings.allow_unknown ? "by a model of subwords" : "with --no-allow-unknown");
  }
  if (settings.replaces_unknown() && target_kind != TokenKind::subword &&
      target_kind != attending_model().source->kind()) {
    refuse(
        "--replace-unknown puts one source token for one target token, but this model's two sides "
        "have different kinds of token; use --no-allow-unknown instead");
  }
}

bool Translator::has_windows() const {
  return std::any_of(attending_.begin(), attending_.end(),
                     [&](size_t n) { return models_[n]->settings.is_local(); });
}

std::vector<Translation> Translator::operator()(std::span<const Input> inputs) {
  std::vector<Translation> translations(inputs.size());
  std::vector<SearchInput> prepared(inputs.size());
  std::vector<int> lengths(inputs.size());
  each(inputs.size(), [&](int i, int /*worker*/) {
    prepared[i] = prepare(inputs[i], translations[i].warnings);
    if (prepared[i].sources.empty()) {
      present(inputs[i], prepared[i], {}, *backend_, translations[i]);
    } else {
      lengths[i] = static_cast<int>(prepared[i].sources.front().size());
    }
  });

  // The longest come first, so the workers end together. A lone batch gets all the threads.
  // Local attention is for documents, which would be slow one at a time.
  const int size = batch_size(inputs.size());
  const auto batches = has_windows() ? batches_by_length(lengths, size, 2 * kMostLocalTokens)
                                     : batches_by_length(lengths, size);
  each(batches.size(), [&](int job, int worker) {
    const std::vector<int>& indices = batches[job];
    std::vector<SearchInput> batch(indices.size());
    for (size_t b = 0; b < batch.size(); ++b) {
      batch[b] = std::move(prepared[indices[b]]);
      batch[b].shortlist = shortlist_for(batch[b]);
    }
    Searcher* own = batches.size() > 1 && !searchers_.empty() ? &searcher_of(worker) : nullptr;
    const auto paths = (own != nullptr ? own->search : search_)(batch);
    for (size_t b = 0; b < batch.size(); ++b) {
      present(inputs[indices[b]], batch[b], paths[b], own != nullptr ? own->backend : *backend_,
              translations[indices[b]]);
    }
  });
  return translations;
}

int Translator::batch_size(size_t lines) const {
  constexpr int kMostRows = 1024;
  constexpr int kMostScores = 64 << 20;  // each row has one for every word of the vocabulary
  const int rows = std::min(kMostRows, kMostScores / models_.front()->target->size());
  int size = settings_.batch_size;
  // Products want some 60 rows, but each input's shortlist takes its room in the cache.
  const int usual = uses_shortlist() ? 12 : std::max(12, 60 / settings_.width());
  if (size == 0) size = backend_->device ? 128 : usual;
  if (!searchers_.empty())
    size = static_cast<int>(std::min<size_t>(size, divide_up(lines, searchers_.size())));
  return std::max(1, std::min(size, rows / settings_.width()));
}

void Translator::each(size_t count, const std::function<void(int, int)>& job) const {
  if (backend_->workers && count > 1) return backend_->workers->run(static_cast<int>(count), job);
  for (size_t i = 0; i < count; ++i) job(static_cast<int>(i), 0);
}

Translator::Searcher& Translator::searcher_of(int worker) {
  std::unique_ptr<Searcher>& searcher = searchers_[worker];
  if (!searcher) {
    searcher = std::make_unique<Searcher>(backend_->workers->make_backend(), networks_of(models_),
                                          options_);
    searcher->backend.profile = backend_->profile;
  }
  return *searcher;
}

// A GPU scores the whole vocabulary sooner than it could pick from it. Members of an ensemble that
// disagree on the tokens beyond the vocabulary could not share columns for them.
bool Translator::uses_shortlist() const {
  return settings_.model.shortlist && !backend_->device &&
         std::ranges::none_of(models_, [&](const ModelFile* model) {
           return model->shortlist.empty() ||
                  (model->codec().points() && !options_.shares_extended_vocab);
         });
}

Candidates Translator::shortlist_for(const SearchInput& input) const {
  if (!uses_shortlist()) return {};
  std::vector<Token> tokens{kEos, kUnk};
  for (size_t n = 0; n < models_.size(); ++n) {
    const SourceTokens& source = input.sources[n];
    models_[n]->shortlist.add_candidates(tokens, source.tokens);
    tokens.insert(tokens.end(), source.copies.begin(), source.copies.end());
  }
  std::erase_if(tokens, [&](Token token) {
    return token == kNoCopy || std::ranges::count(options_.banned, token) > 0;
  });
  for (const auto& arcs : input.constraints.prefix) {
    for (const Constraints::Arc& arc : arcs) tokens.push_back(arc.token);
  }
  return Candidates::of(tokens);
}

Codec Translator::codec_for(const ModelFile& model, const Input& input) const {
  Codec codec = model.codec();
  if (input.masked != nullptr) codec.masker = masker_;
  return codec;
}

// A blank input gives no sources.
SearchInput Translator::prepare(const Input& input, std::vector<Warning>& warnings) const {
  SearchInput searched;
  for (const ModelFile* model : models_) {
    searched.sources.push_back(
        codec_for(*model, input).read(input, settings_.model.max_input_length));
    if (searched.sources.back().empty()) return {};
  }
  if (std::ranges::any_of(searched.sources, &SourceTokens::was_cut)) {
    warnings.push_back({WarningCode::input_cut, settings_.model.max_input_length});
  }
  const SourceTokens& first = searched.sources.front();
  check_vocabulary(first, *models_.front(), warnings);
  searched.wants_best_alone =
      settings_.n_best == 1 && (input.masked == nullptr || !input.masked->is_strict);
  searched.min_length = settings_.shortest_output(first.size());
  if (const MaskedText* masked = input.masked;
      masked != nullptr && masked->is_strict && masked->has_text && !masked->spans.empty()) {
    // Room for each stand-in, the space before one, and a word.
    const size_t least = std::min(first.size(), masked->spans.size() + 2);
    searched.min_length = std::max(searched.min_length, static_cast<int>(least));
  }
  searched.constraints = constraints_for_(codec_for(*models_.front(), input), first, input.prefix,
                                          options_.shares_extended_vocab);
  searched.max_length =
      settings_.longest_output(first.size()) + static_cast<int>(searched.constraints.prefix.size());
  return searched;
}

// With no paths, the answer is blank.
void Translator::present(const Input& input, const SearchInput& searched,
                         std::span<const TokenPath> paths, Backend& backend,
                         Translation& translation) const {
  Result& result = translation.value;
  std::vector<std::string> source;
  UnitMap source_units;
  int text_tokens = 0;
  if (paths.empty()) {
    result.hypotheses.push_back(
        {.alignment = settings_.alignments ? std::optional(Links()) : std::nullopt});
  } else if (settings_.needs_attention()) {
    const Codec codec = attending_model().codec();
    const SourceTokens& read = searched.sources[attending_.front()];
    if (settings_.attention_weights || settings_.replaces_unknown())
      source = codec.spell(input, read);
    text_tokens = read.text_tokens;
    if (read.features != nullptr) result.grid_columns = read.features->columns;
    if (settings_.alignments)
      source_units = codec.source_units(input, read, settings_.units.source);
  }
  if (!paths.empty() && std::ssize(paths.front().tokens) == searched.max_length) {
    translation.warnings.push_back({WarningCode::output_at_limit});
  }

  std::vector<Hypothesis>& outputs = result.hypotheses;
  // Constraints see tokens, and miss a word that is repeated in other tokens or by a stand-in.
  const auto stutters = [&](const TokenPath& path) {
    return !find_repeats(
                codec_for(*models_.front(), input).write(path.tokens, searched.sources.front()))
                .empty();
  };
  const bool drops_stutters =
      input.masked != nullptr && input.masked->is_strict && !std::ranges::all_of(paths, stutters);
  for (const TokenPath& path : paths) {
    if (std::ssize(outputs) == settings_.n_best) break;
    if (drops_stutters && stutters(path)) continue;
    Hypothesis output = present(input, path, searched, source);
    // Replacing unknown words can make two texts the same.
    if (std::ranges::count(outputs, output.text, &Hypothesis::text) > 0) continue;
    if (settings_.alignments) {
      const Tokenizer& tokenizer = *models_.front()->target;
      UnitMap target = map_units(tokenizer, output.tokens, settings_.units.target);
      const bool foresees =
          std::ranges::any_of(attending_, [&](size_t n) { return models_[n]->settings.foresight; });
      if (foresees) leave_out_punctuation(target, tokenizer, output.tokens);
      const double plain = foresees ? kForesightThreshold : 0;
      UnitAttention attention =
          attention_between(rows_to_align(path, searched, backend), source_units, target);
      output.alignment = best_links(attention, settings_.posterior ? kPosteriorThreshold : plain);
      if (settings_.has_markup()) output.attention = std::move(attention);
    }
    outputs.push_back(std::move(output));
  }
  if (!paths.empty()) calibrate_confidence(outputs);

  if (!settings_.attention_weights) return;
  const auto reads_eos = [&](size_t n) { return models_[n]->network->reads_eos(); };
  if (!paths.empty() && std::ranges::any_of(attending_, reads_eos)) source.emplace_back(kEosPiece);
  result.source_tokens = std::move(source);
  add_figure(result, text_tokens);
}

// An ensemble of several files is about as sure of itself as its members are.
void Translator::calibrate_confidence(std::span<Hypothesis> outputs) const {
  if (!std::ranges::all_of(models_,
                           [](const ModelFile* of) { return of->calibration.has_value(); }))
    return;
  // Only one can be right, and it may be none of these.
  constexpr double kShareOfRest = 0.6;
  double most = 1;
  for (double left = 1; Hypothesis & output : outputs) {
    double chance = 0;
    for (const ModelFile* model : models_) {
      chance += model->calibration.value_or(Calibration())
                    .chance(output.log_probability, output.tokens.size());
    }
    output.confidence = std::min(chance / static_cast<double>(models_.size()), most);
    left -= output.confidence;
    most = std::min(output.confidence, kShareOfRest * left);
  }
}

void Translator::add_figure(Result& result, int text_tokens) const {
  result.attention_extent = has_windows() ? AttentionExtent::window : AttentionExtent::source;
  result.figure = std::make_shared<AttentionFigure>(
      result, attending_model(), text_tokens,
      offset_for(*attending_model().network, settings_.alignment_offset));
}

Hypothesis Translator::present(const Input& input, const TokenPath& path,
                               const SearchInput& searched,
                               std::span<const std::string> source) const {
  const Codec codec = codec_for(*models_.front(), input);
  const SourceTokens& read = searched.sources.front();
  Hypothesis output{.score = path.score,
                    .log_probability = path.log_probability,
                    .tokens = codec.pieces(path.tokens, read),
                    .confidence = std::exp(std::min(
                        0.0, normalized_score(path.log_probability, path.tokens.size(), 1)))};
  const std::vector<std::string> typed = input.prefix.empty()
                                             ? std::vector<std::string>()
                                             : codec.spell_target(trimmed(input.prefix), read);
  for (size_t t = 0; t < path.tokens.size(); ++t) {
    if (path.tokens[t] == kUnk && t < typed.size()) {
      output.tokens[t] = typed[t];
    } else if (settings_.replaces_unknown() && path.tokens[t] == kUnk) {
      // Luong et al. (2015), section 4.1, after Jean et al. (2015).
      const AttentionRow row = attention_at(path, t, settings_.alignment_offset);
      const std::string& word =
          source[aligned_position(row, searched.sources[attending_.front()].text_tokens)];
      output.tokens[t] = settings_.dictionary ? settings_.dictionary->translate(word) : word;
    }
  }
  for (size_t t = 0; settings_.attention_weights && t <= path.tokens.size(); ++t) {
    output.attention.push_back(attention_at(path, t, AlignmentOffset::predicting_step));
  }
  output.text = codec.target->join(output.tokens);
  return output;
}

std::vector<AttentionRow> Translator::rows_to_align(const TokenPath& path,
                                                    const SearchInput& searched,
                                                    Backend& backend) const {
  std::vector<AttentionRow> rows(path.tokens.size());
  if (!settings_.posterior || rows.empty()) {
    for (size_t t = 0; t < rows.size(); ++t)
      rows[t] = attention_at(path, t, settings_.alignment_offset);
    return rows;
  }
  TokenPath weighed;
  weighed.attention.resize(models_.size());
  for (const size_t n : attending_) {
    const Example pair = Example::of(searched.sources[n], path.tokens);
    weighed.attention[n] = posterior_attention(backend, *models_[n]->network, {&pair, 1}).front();
  }
  for (size_t t = 0; t < rows.size(); ++t)
    rows[t] = attention_at(weighed, t, AlignmentOffset::predicting_step);
  return rows;
}

AttentionRow Translator::attention_at(const TokenPath& path, size_t token,
                                      AlignmentOffset offset) const {
  std::vector<const AttentionRow*> rows;
  rows.reserve(attending_.size());
  for (const size_t n : attending_) {
    rows.push_back(&path.attention[n][token + offset_for(*models_[n]->network, offset)]);
  }
  return mean_attention(rows);
}

}  // namespace regard
