#include "models/network.h"

#include <array>

namespace regard {

std::vector<int32_t> TargetSteps::positions() const {
  std::vector<int32_t> all;
  for (const Step& step : steps) all.insert(all.end(), step.rows, step.position);
  return all;
}

HeadAttention TargetSteps::by_sentence(Context& cx) const {
  std::vector<int32_t> spans;
  std::vector<int32_t> rows;
  for (int r = 0; r < steps.front().rows; ++r) {
    const auto first = static_cast<int32_t>(rows.size());
    for (size_t t = 0; t < steps.size() && r < steps[t].rows; ++t)
      rows.push_back(steps[t].first_row + r);
    spans.insert(spans.end(), {first, static_cast<int32_t>(rows.size()) - first});
  }
  return {.longest = static_cast<int>(steps.size()),
          .query_spans = cx.indices(spans, 2),
          .query_rows = cx.indices(rows)};
}

Var previous_words(Context& cx, const Embedding& E, const TargetSteps& target) {
  const int opening = target.opening_rows();
  const Var later = E(cx, target.tokens.slice_rows(opening, target.tokens.rows - opening));
  return opening == 0 ? later : stack(cx, std::array{zeros(cx, opening, later.cols()), later});
}

Tensor Network::loss(Context& cx, Decoding& decoding, const Memory& source,
                     const TargetSteps& target, DecoderState& /*state*/,
                     const Answers& answers) const {
  return readout()->loss(cx, decoding.output, source, target.sentences, answers.tokens, answers.how,
                         answers.layer);
}

Tensor Network::logits(Context& cx, Decoding& decoding, const Memory& source,
                       const TargetSteps& target, DecoderState& /*state*/,
                       std::span<const SubsetRows> parts) const {
  return readout()->logits(cx, decoding.output, source, target.sentences, parts);
}

void Network::add_member(std::unique_ptr<Network> member) {
  members_.push_back(others_.emplace_back(std::move(member)).get());
}

std::unique_ptr<Encoder> make_encoder(const Scope& scope, const NetworkSettings& settings,
                                      VocabularySizes sizes, const Embedding* shared) {
  if (settings.encoder().attends_to_itself())
    return make_transformer_encoder(scope, settings, sizes, shared);
  return std::make_unique<RecurrentEncoder>(scope,
                                            settings.encoder_shape(sizes.source, sizes.languages));
}

std::unique_ptr<Network> make_network(const NetworkSettings& settings, VocabularySizes sizes) {
  settings.check();
  constexpr std::array kMakers{make_luong, make_bahdanau, make_xu, make_transducer,
                               make_transformer};
  MakeMember* make = kMakers.at(static_cast<size_t>(settings.architecture));
  const auto weights = std::make_shared<Weights>();
  std::unique_ptr<Network> first = make(settings, sizes, {weights});
  for (int m = 2; m <= settings.members; ++m)
    first->add_member(make(settings, sizes, {weights, "member" + std::to_string(m) + '.'}));
  return first;
}

}  // namespace regard
