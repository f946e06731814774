#include "model_file/model_file.h"

#include <gmock/gmock.h>

#include "backend/reference/reference.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "support/networks.h"
#include "support/refusal.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;
using Metadata = std::map<std::string, std::string>;

std::vector<std::string> warnings(const std::string& flags) {
  return network_settings(flags).unused();
}

TEST(NetworkSettings, RefuseContradictionsAndNameTheFlag) {
  const std::pair<const char*, const char*> cases[] = {
      {"architecture=bahdanau input-feeding=true", "--input-feeding"},
      {"attention=none input-feeding=true", "--attention none"},
      {"hidden-size=5", "--hidden-size 5"},
      {"architecture=bahdanau score=dot", "--score dot"},
      {"attention=none tie-embeddings=true", "--tie-embeddings"},
      {"architecture=bahdanau tie-embeddings=true maxout-size=7", "--maxout-size"},
      {"attention=local-p window=0", "--window 1"}};
  for (const auto& test : cases) {
    EXPECT_THAT(refusal([&] { warnings(test.first); }), HasSubstr(test.second));
  }
}

TEST(NetworkSettings, WarnOfAFlagExactlyWhenItHasNoEffect) {
  const struct {
    std::string flag, useless_with, useful_with;
  } cases[] = {{"score=dot", "attention=none", ""},
               {"window=0", "", "attention=local-m"},
               {"renormalize=true", "attention=local-m", "attention=local-p"},
               {"concat-form=identity", "", "score=concat"},
               {"attention-size=3", "score=concat concat-form=identity", "architecture=bahdanau"},
               {"location-slots=3", "score=location attention=local-p", "score=location"},
               {"gru-reset=after", "", "cell=gru"},
               {"step-order=appendix", "", "architecture=bahdanau"},
               {"maxout-size=3", "", "architecture=bahdanau"}};
  for (const auto& test : cases) {
    const std::string start = "--" + test.flag.substr(0, test.flag.find('=')) + " has no effect";
    EXPECT_THAT(warnings(test.flag + ' ' + test.useless_with),
                ::testing::ElementsAre(::testing::StartsWith(start)));
    EXPECT_THAT(warnings(test.flag + ' ' + test.useful_with), ::testing::IsEmpty());
  }
}

std::unique_ptr<Tokenizer> tokenizer(TokenKind kind, const char* text) {
  return learn_tokenizer({kind}, [&](const LineVisitor& visit) { visit(text); }).tokenizer;
}

class SavedModel : public ::testing::Test {
 protected:
  ModelFile save(const std::string& flags, const Attachments& attachments = {}) {
    ModelFile model{.settings = tiny_settings(flags),
                    .text = {TokenKind::word, TokenKind::character, LetterCase::lower, "en", "de"},
                    .source = tokenizer(TokenKind::word, "a small </s> dog"),
                    .target = tokenizer(TokenKind::character, "Hündchen"),
                    .search = {.beam_size = 3},
                    .training = {{"seed", "4"}},
                    .outcome = {{"steps", "5"}}};
    model.network = random_network(model.settings, model.vocabulary_sizes(), backend);
    save_model(path, model, attachments);
    return model;
  }

  // Rewrites the file with a valid checksum, and returns the refusal to read it.
  std::string refusal_after(const Metadata& changes, const std::string& left_out = "") {
    const SafetensorsFile file(path);
    Metadata metadata = changes;
    metadata.insert(file.metadata().begin(), file.metadata().end());
    metadata.erase(left_out);
    std::vector<StoredTensor> tensors = file.tensors();
    std::erase_if(tensors, [&](const StoredTensor& tensor) { return tensor.name == left_out; });
    write_safetensors(scratch.path("changed"), tensors, metadata);
    return refusal([&] { load_model(SafetensorsFile(scratch.path("changed")), backend); });
  }

  Backend backend = make_reference_backend(DType::f32);
  Scratch scratch;
  std::string path = scratch.path("model");
};

TEST_F(SavedModel, BringsBackEveryKindOfNetworkInEitherPrecision) {
  for (const std::string& kind : network_kinds()) {
    SCOPED_TRACE(kind);
    const ModelFile saved = save(kind);
    for (const DType real : {DType::f32, DType::f64}) {
      const ModelFile read = read_model(SafetensorsFile(path), real);
      EXPECT_TRUE(values_of(read.settings) == values_of(saved.settings));
      EXPECT_EQ(read.network->weights().values().type, real);
      EXPECT_TRUE(near(read.network->weights().values(), saved.network->weights().values(), 0));
    }
  }
}

TEST_F(SavedModel, BringsBackTokenizersRecordsAndAttachments) {
  const Options resume{{"epoch", "2"}};
  const std::byte bytes[] = {std::byte{7}};
  const StoredTensor extra{"extra", StoredType::u8, {1}, bytes};
  const ModelFile saved = save("", {{extra}, {{"resume", resume}}});
  const SafetensorsFile file(path);
  const ModelFile read = read_model(file);
  EXPECT_EQ(read.source->save(), saved.source->save());
  EXPECT_EQ(read.target->save(), saved.target->save());
  EXPECT_TRUE(values_of(read.text) == values_of(saved.text));
  EXPECT_TRUE(read.search == saved.search);
  EXPECT_TRUE(read.training == saved.training);
  EXPECT_TRUE(read.outcome == saved.outcome);
  EXPECT_TRUE(read_section(file, "resume") == resume);
  EXPECT_EQ(read_tensor(file, extra)[0], bytes[0]);
}

TEST_F(SavedModel, IsRefusedIfItsPartsDoNotFit) {
  save("");
  EXPECT_EQ(refusal_after({}), "accepted");
  EXPECT_THAT(refusal_after({{"format_version", "3"}}), HasSubstr("format version 3"));
  EXPECT_THAT(refusal_after({}, "format_version"), HasSubstr("not a Regard model"));
  EXPECT_THAT(refusal_after({}, "output.bias"), HasSubstr("output.bias"));
  EXPECT_THAT(refusal_after({}, "tokenizer.target"), HasSubstr("tokenizer.target"));
  EXPECT_THAT(refusal_after({{"network.hidden-size", "16384"}}), HasSubstr("encoder.0.forward"));
  EXPECT_THAT(refusal_after({{"network.hidden-size", "5"}}), HasSubstr("must be even"));
  EXPECT_THAT(refusal_after({{"network.score", "cosine"}}), HasSubstr("cosine"));
}

}  // namespace
}  // namespace regard::testing
