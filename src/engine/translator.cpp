#include "engine/translator.h"

#include <algorithm>
#include <utility>

#include "align/alignment.h"
#include "base/fail.h"
#include "search/batching.h"

namespace regard {
namespace {

bool same_tokens(const Tokenizer& a, const Tokenizer& b) {
  return &a == &b || (a.kind() == b.kind() && a.save() == b.save());
}

// Whether two models find the same positions in a line.
bool same_source(const ModelFile& a, const ModelFile& b) {
  return same_tokens(*a.source, *b.source) && a.text.fold_case == b.text.fold_case;
}

std::vector<const Network*> networks_of(std::span<const ModelFile* const> models) {
  std::vector<const Network*> networks;
  for (const ModelFile* model : models) {
    if (!same_tokens(*model->target, *models.front()->target)) {
      refuse(
          "model {} of the ensemble has another target vocabulary than the first; train its "
          "members on the same text with the same token settings",
          networks.size() + 1);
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
  if (!settings.allow_unknown || codec.sees) banned.push_back(kUnk);
  return {.beam_size = settings.model.beam_size,
          .length_penalty = settings.model.length_penalty,
          .mixture = settings.ensemble,
          .banned = std::move(banned),
          .keep_attention = settings.needs_attention(),
          .text_of =
              [codec](std::span<const Token> tokens, const SearchInput& input) {
                return codec.write(tokens, input.sources.front());
              },
          .extended_vocab = std::ranges::all_of(models,
                                                [&](const ModelFile* model) {
                                                  return model->settings.copy &&
                                                         same_source(*model, *models.front());
                                                }),
          .look = settings.model.look,
          .seed = static_cast<uint64_t>(settings.seed)};
}

}  // namespace

Translator::Translator(Backend& backend, std::vector<const ModelFile*> models,
                       const SearchSettings& settings, Dictionary dictionary)
    : backend_(&backend),
      models_(std::move(models)),
      attending_(attending_models(models_)),
      settings_(settings),
      dictionary_(std::move(dictionary)),
      options_(beam_options(models_, settings)),
      search_(backend, networks_of(models_), options_),
      searchers_(backend.workers ? backend.workers->size() : 0) {
  if (settings.n_best > settings.model.beam_size) {
    refuse("--n-best {0} is more than the beam of {1} can hold; add --beam-size {0} or more",
           settings.n_best, settings.model.beam_size);
  }
  if (attending_.empty() && settings.needs_attention()) {
    refuse("{} needs attention, and this model was trained with none; leave the flag out",
           settings.replaces_unknown() ? "replacing unknown words"
           : settings.alignments       ? "aligning words"
                                       : "showing the attention");
  }
  const TokenKind target_kind = models_.front()->target->kind();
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

AttentionExtent Translator::attention_extent() const {
  if (!settings_.attention_weights) return AttentionExtent::none;
  return has_windows() ? AttentionExtent::window : AttentionExtent::source;
}

std::vector<Translation> Translator::operator()(std::span<const std::string> lines) {
  std::vector<Translation> translations(lines.size());
  std::vector<SearchInput> inputs(lines.size());
  std::vector<int> lengths(lines.size());
  each(lines.size(), [&](int i, int /*worker*/) {
    translations[i].source = lines[i];
    translations[i].attention_extent = attention_extent();
    inputs[i] = prepare(lines[i], translations[i]);
    if (inputs[i].sources.empty()) {
      Hypothesis& blank = translations[i].hypotheses.emplace_back();
      if (settings_.alignments) blank.alignment.emplace();
    } else {
      lengths[i] = static_cast<int>(inputs[i].sources.front().tokens.size());
    }
  });

  // The longest come first, so the workers end together. A lone batch gets all the threads.
  // Local attention is for documents, which would be slow one at a time.
  const int size = batch_size(lines.size());
  const auto batches = has_windows() ? batches_by_length(lengths, size, 2 * kMostLocalTokens)
                                     : batches_by_length(lengths, size);
  each(batches.size(), [&](int job, int worker) {
    const std::vector<int>& indices = batches[job];
    std::vector<SearchInput> batch(indices.size());
    for (size_t b = 0; b < batch.size(); ++b) {
      batch[b] = std::move(inputs[indices[b]]);
      batch[b].shortlist = shortlist_for(batch[b]);
    }
    const auto found = (batches.size() > 1 ? search_of(worker) : search_)(batch);
    for (size_t b = 0; b < batch.size(); ++b) {
      present(batch[b], found[b], translations[indices[b]]);
    }
  });
  return translations;
}

int Translator::batch_size(size_t lines) const {
  constexpr int kMostRows = 1024;
  constexpr int kMostScores = 64 << 20;  // each row has one for every word of the vocabulary
  const int rows = std::min(kMostRows, kMostScores / models_.front()->target->size());
  int size = settings_.batch_size;
  if (size == 0) size = backend_->device ? 128 : 12;
  if (!searchers_.empty())
    size = static_cast<int>(std::min<size_t>(size, divide_up(lines, searchers_.size())));
  return std::max(1, std::min(size, rows / settings_.model.beam_size));
}

void Translator::each(size_t count, const std::function<void(int, int)>& job) const {
  if (backend_->workers && count > 1) return backend_->workers->run(static_cast<int>(count), job);
  for (size_t i = 0; i < count; ++i) job(static_cast<int>(i), 0);
}

BeamSearch& Translator::search_of(int worker) {
  if (searchers_.empty()) return search_;
  std::unique_ptr<Searcher>& searcher = searchers_[worker];
  if (!searcher) {
    searcher = std::make_unique<Searcher>(backend_->workers->make_backend(), networks_of(models_),
                                          options_);
    searcher->backend.profile = backend_->profile;
  }
  return searcher->search;
}

// A GPU scores the whole vocabulary sooner than it could pick from it. Members of an ensemble that
// disagree on the tokens beyond the vocabulary could not share columns for them.
bool Translator::uses_shortlist() const {
  return settings_.model.shortlist && !backend_->device &&
         std::ranges::none_of(models_, [&](const ModelFile* model) {
           return model->shortlist.empty() || (model->settings.copy && !options_.extended_vocab);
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
  std::ranges::sort(tokens);
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  std::erase_if(tokens, [&](Token token) {
    return token == kNoCopy || std::ranges::count(options_.banned, token) > 0;
  });
  return {std::move(tokens)};
}

// A line with no tokens gives no sources.
SearchInput Translator::prepare(const std::string& line, Translation& translation) const {
  SearchInput input;
  for (const ModelFile* model : models_) {
    SourceTokens source = model->codec(grids_).read(line, settings_.model.max_input_length);
    if (source.tokens.empty()) return {};
    translation.input_was_cut = translation.input_was_cut || source.was_cut;
    input.sources.push_back(std::move(source));
  }
  const SourceTokens& first = input.sources.front();
  translation.oov = oov_report_of(first, *models_.front());
  input.min_length = settings_.shortest_output(first.tokens.size());
  input.max_length = settings_.longest_output(first.tokens.size());
  return input;
}

void Translator::present(const SearchInput& input, std::span<const TokenPath> hypotheses,
                         Translation& translation) const {
  const std::string& line = translation.source;
  std::vector<std::string> source;
  UnitMap source_units;
  if (settings_.needs_attention()) {
    const Codec codec = attending_model().codec();
    const SourceTokens& read = input.sources[attending_.front()];
    source = codec.spell(line, read);
    translation.text_tokens = read.text_tokens;
    if (read.grid != nullptr) translation.grid_columns = read.grid->columns;
    if (settings_.alignments) source_units = codec.source_units(line, read, settings_.units.source);
  }
  if (settings_.attention_weights) {
    translation.source_tokens = source;
    if (std::any_of(attending_.begin(), attending_.end(),
                    [&](size_t n) { return models_[n]->network->reads_eos(); })) {
      translation.source_tokens.emplace_back(kEosPiece);
    }
  }
  translation.output_reached_limit = std::ssize(hypotheses.front().tokens) == input.max_length;
  std::vector<Hypothesis>& outputs = translation.hypotheses;
  for (const TokenPath& hypothesis : hypotheses) {
    if (std::ssize(outputs) == settings_.n_best) break;
    Hypothesis output = present(hypothesis, input, source);
    if (settings_.alignments) output.alignment = links_of(hypothesis, output, source_units);
    // Replacing unknown words can make two texts the same.
    const auto same = [&](const Hypothesis& other) { return other.text == output.text; };
    if (std::none_of(outputs.begin(), outputs.end(), same)) outputs.push_back(std::move(output));
  }
}

Hypothesis Translator::present(const TokenPath& hypothesis, const SearchInput& input,
                               std::span<const std::string> source) const {
  const Codec codec = models_.front()->codec();
  Hypothesis output{.score = hypothesis.score, .log_probability = hypothesis.log_probability};
  for (size_t t = 0; t < hypothesis.tokens.size(); ++t) {
    output.tokens.push_back(codec.piece(hypothesis.tokens[t], input.sources.front()));
    if (settings_.replaces_unknown() && hypothesis.tokens[t] == kUnk) {
      // Luong et al. (2015), section 4.1, after Jean et al. (2015).
      const AttentionRow row = attention_at(hypothesis, t, settings_.alignment_offset);
      const int words = input.sources[attending_.front()].text_tokens;
      output.tokens.back() = dictionary_.translate(source[aligned_position(row, words)]);
    }
  }
  for (size_t t = 0; settings_.attention_weights && t <= hypothesis.tokens.size(); ++t) {
    output.attention.push_back(attention_at(hypothesis, t, AlignmentOffset::predicting_step));
  }
  output.text = codec.target->join(output.tokens);
  return output;
}

Links Translator::links_of(const TokenPath& hypothesis, const Hypothesis& output,
                           const UnitMap& source) const {
  std::vector<AttentionRow> rows(output.tokens.size());
  for (size_t t = 0; t < rows.size(); ++t) {
    rows[t] = attention_at(hypothesis, t, settings_.alignment_offset);
  }
  const UnitMap target = map_units(*models_.front()->target, output.tokens, settings_.units.target);
  return best_links(attention_between(rows, source, target));
}

AttentionRow Translator::attention_at(const TokenPath& hypothesis, size_t token,
                                      AlignmentOffset offset) const {
  std::vector<const AttentionRow*> rows;
  rows.reserve(attending_.size());
  for (const size_t n : attending_) {
    rows.push_back(&hypothesis.attention[n][token + offset_for(*models_[n]->network, offset)]);
  }
  return mean_attention(rows);
}

}  // namespace regard
