// A model file from a stranger: whatever loads must be described, and translate, score and align,
// or caption.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/unicode.h"
#include "fuzz/parts.h"
#include "fuzz/toy_run.h"
#include "regard/model.h"
#include "vision/feature_source.h"

namespace regard::fuzz {
namespace {

// Writes the features of a picture with four places, and returns their folder.
std::string folder_of_features(int depth) {
  const std::vector<float> values(size_t{4} * depth, 0.5F);
  std::filesystem::create_directory(scratch().path("features"));
  scratch().write("features/a.npy",
                  as_npy("<f4", std::array{2, 2, depth}, std::as_bytes(std::span(values))));
  return scratch().path("features");
}

std::string trained(const std::string& flags) {
  run_quietly("train", toy_run("max-steps=1 overwrite=true " + flags));
  return scratch().read("toy.regard");
}

std::string quantized(const std::string& model) {
  run_quietly("quantize", {{"model", scratch().write("whole.regard", model)},
                           {"output", scratch().path("int8.regard")},
                           {"overwrite", "true"}});
  return scratch().read("int8.regard");
}

// So few pairs never get one from training.
std::string with_shortlist(const std::string& model) {
  Parts parts(model);
  const std::string& words = parts.arrays.at("tokenizer.source").bytes;
  const int64_t sources = std::ranges::count(words, '\n') + 1;
  parts.set("shortlist.common", StoredType::i32, {2}, std::vector<int32_t>{2, 3});
  parts.set("shortlist.partners", StoredType::i32, {sources, 2},
            std::vector<int32_t>(2 * sources, 4));
  parts.metadata["search.shortlist"] = "true";
  return parts.file();
}

// The limits on search allow seconds for a line, which would leave time for nothing else.
Options brief_search(const ModelInfo& model) {
  const int beam = std::min(std::stoi(model.settings.value("beam-size")), 4);
  Options options{{"beam-size", std::to_string(beam)},
                  {"n-best", std::to_string(beam)},
                  {"max-output-length", "5"}};
  return options.set("attention-weights", model.has_attention ? "true" : "false");
}

void use_on_text(const Model& model) {
  const std::vector<std::string> lines{"ab Zoë c 字\tX;Q", " ", "\u2581\u0301"};
  Options search = brief_search(model.info());
  const Options& stored = model.info().settings;
  if (model.info().has_attention) search.set("alignments", "true");
  if (model.info().has_attention &&
      stored.value("source-tokens") == stored.value("target-tokens")) {
    search.set("replace-unknown", "true");
  }
  const std::vector<Result> results = model.translate(lines, search);
  expect(results.size() == lines.size(), "each line has an answer");
  for (const Result& result : results) {
    const std::string& text = result.hypotheses.at(0).text;
    expect(is_valid_utf8(text) && text.find('\n') == text.npos, "an answer is one line of UTF-8");
    expect(nlohmann::json::accept(to_json(result)), "an answer is valid JSON");
  }
  const std::vector<SourceAndTarget> pairs{{lines[0], "AB Zoë 字"}, {lines[2], "C"}};
  model.score(pairs);
  if (model.info().has_attention) model.align(std::span(pairs).first(1), {{"posterior", "true"}});
}

void use_on_picture(const ModelInfo& model, const std::string& path) {
  Options options = brief_search(model).override_with(
      {{"model", path},
       {"image-features", folder_of_features(std::stoi(model.settings.value("feature-size")))},
       {"image", "a.npy"},
       {"threads", "1"}});
  run_quietly("caption", options);
}

}  // namespace

std::vector<std::string> seeds() {
  const std::string pictures = "image-features=" + folder_of_features(3) + " train=" +
                               scratch().write("captions.tsv", "a.jpg\ta b\na.jpg\tb\n");
  const std::string wide =
      trained("architecture=luong hidden-size=8 embedding-size=8 cell=gru copy=true");
  return {
      trained("architecture=luong"),
      trained(
          "tokens=char attention=local-p score=concat window=1 layer-norm=true output-norm=true"),
      trained("tokens=decomposed attention=local-m score=location window=1 fold-case=lower"),
      trained("architecture=bahdanau features-column=3 copy=true"),
      trained("tokens=subword hidden-size=2 copy=true features-column=3 fold-case=upper"),
      trained("architecture=transformer hidden-size=4 share-embeddings=true features-column=3"),
      trained("attention=none bidirectional=false layers=2"),
      with_shortlist(trained("architecture=luong copy=true members=2")),
      with_shortlist(trained("architecture=transducer copy=true")),
      trained("architecture=transducer features-column=3 members=2"),
      quantized(with_shortlist(wide)),
      trained(pictures),
      trained(pictures + " attention=hard look=sample")};
}

void exercise(std::string_view bytes) {
  const Model model = Model::from_bytes(bytes, {{"threads", "1"}});
  const std::string path = scratch().write("strange.regard", bytes);
  run_quietly("info", {{"model", path}, {"format", bytes.size() % 128 < 64 ? "json" : "text"}});
  if (model.info().reads_pictures) return use_on_picture(model.info(), path);
  use_on_text(model);
}

}  // namespace regard::fuzz
