#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/network_settings.h"
#include "nn/attention.h"
#include "nn/readout.h"
#include "nn/sequences.h"
#include "ops/attend.h"
#include "tokenize/tokenizer.h"

namespace regard {

// What a decoder carries from one step to the next, with a row for each hypothesis. Only the
// network that made it knows what is in it.
class DecoderState {
 public:
  virtual ~DecoderState() = default;

  // The state whose r-th row is this one's row rows[r].
  virtual std::unique_ptr<DecoderState> select(Context& cx, Tensor rows) const = 0;
};

// The decoder's input: a whole target in training, and one step in search.
struct TargetSteps {
  std::vector<Step> steps;
  Tensor tokens;     // [rows of all steps, 1] i32: the token before each, at first EOS
  Tensor seeds;      // the same shape: row_seed() of each, for dropout and sampling
  Tensor sentences;  // the same shape: which sentence of the memory each is for
  HardAttentionMode look = HardAttentionMode::expectation;
  bool wants_foresight = false;  // no output depends on it, so it is computed only if asked for

  // The rows that are at the first target position.
  int opening_rows() const { return steps.front().position == 0 ? steps.front().rows : 0; }
  // Each row's.
  std::vector<int32_t> positions() const;
  // An attention whose groups of queries are the sentences, or in search the hypotheses.
  HeadAttention by_sentence(Context& cx) const;
};

// E y_{t-1} for each row, where it is zero before the first word.
Var previous_words(Context& cx, const Embedding& E, const TargetSteps& target);

struct Encoding {
  Memory memory;
  std::unique_ptr<DecoderState> state;  // a row for each sentence
  std::vector<HeadAttention> heads;     // as in EncoderOutput
};

struct Decoding {
  Var output;                               // [rows of all steps, size], for the read-out
  std::vector<AttentionWeights> attention;  // for each step; empty if the network has none
  // The attention of the step before, taken again with the token that it wrote. One for each step
  // that is past the first position; empty unless the network has foresight and it is wanted.
  std::vector<AttentionWeights> foresight;
  // By layer, where a Transformer attends to the target so far, and to the source.
  std::vector<HeadAttention> own_heads, source_heads;
};

struct VocabularySizes {
  int source = 0;
  int target = 0;
  int tags = 0;       // of the source's; they are its last, unless it has stand-ins
  int languages = 0;  // of the target, if it is told which to write
};

// What a whole target should have been.
struct Answers {
  Tensor tokens;  // like TargetSteps::tokens; with a `layer`, columns of that
  CrossEntropy how;
  const VocabSubset* layer = nullptr;
};

// Where a network declares its weights. Those of an ensemble's members lie in one block, so they
// are updated, saved and quantised as one network's are.
struct Member {
  std::shared_ptr<Weights> weights;
  std::string prefix;
};

// An encoder and a decoder. It holds weights and nothing else, so threads may share it.
class Network {
 public:
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  // Sources have no EOS, and none is empty. Later steps may take more memory from `cx`.
  virtual Encoding encode(Context& cx, std::span<const EncoderInput> sources) const = 0;
  // After one step, `state` is ready for the next. A whole target uses it up.
  virtual Decoding decode(Context& cx, const Memory& source, const TargetSteps& target,
                          DecoderState& state) const = 0;

  // The read-out, which follows decode(): for a whole target, as Readout::loss, or for one step, as
  // Readout::logits. A network whose attention comes of its read-out adds that to the `decoding`.
  virtual Tensor loss(Context& cx, Decoding& decoding, const Memory& source,
                      const TargetSteps& target, DecoderState& state, const Answers& answers) const;
  virtual Tensor logits(Context& cx, Decoding& decoding, const Memory& source,
                        const TargetSteps& target, DecoderState& state,
                        std::span<const SubsetRows> parts) const;
  // Null unless the read-out is one softmax over the tokens, which alone can be narrowed.
  virtual const Readout* readout() const = 0;

  // Whether the memory has a position for an EOS, after each sentence's tokens.
  virtual bool reads_eos() const = 0;
  // Which attention shows a target token's source: 0 for that of the step which predicts the
  // token, and 1 for that of the step which takes it as input.
  virtual int alignment_offset() const = 0;

  int vocabulary() const { return vocabulary_; }
  // What the decoder reads after writing `token`: one that only a copy can write is unknown to it.
  virtual Token as_input(Token token) const { return token < vocabulary_ ? token : kUnk; }

  // Itself, and then any others of its ensemble. The ensemble's probability for a token is the mean
  // of theirs.
  std::span<const Network* const> members() const { return members_; }
  void add_member(std::unique_ptr<Network> member);

  // Of all the members.
  Weights& weights() { return *member_.weights; }
  const Weights& weights() const { return *member_.weights; }

 protected:
  Network(Member member, VocabularySizes sizes)
      : member_(std::move(member)), vocabulary_(sizes.target), members_{this} {}

  Scope scope(const std::string& name) { return Scope(weights()) / (member_.prefix + name); }

 private:
  Member member_;
  int vocabulary_;
  std::vector<const Network*> members_;
  std::vector<std::unique_ptr<Network>> others_;
};

// Its weights are declared but have no memory yet.
std::unique_ptr<Network> make_network(const NetworkSettings& settings, VocabularySizes sizes);

// Of the kind that the settings ask for. A self-attending one reads its tokens from `shared`, if
// that is not null.
using MakeEncoder = std::unique_ptr<Encoder>(const Scope& scope, const NetworkSettings& settings,
                                             VocabularySizes sizes, const Embedding* shared);
MakeEncoder make_encoder, make_transformer_encoder;

// The architectures, each in the file of its name.
using MakeMember = std::unique_ptr<Network>(const NetworkSettings& settings, VocabularySizes sizes,
                                            const Member& member);
MakeMember make_luong, make_bahdanau, make_xu, make_transducer, make_transformer;

}  // namespace regard
