#include "pipeline/sample_outputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/wording.h"

namespace regard {
namespace {

constexpr size_t kMostBytesShown = 200;

std::string as_shell_word(const std::string& path) {
  std::string word = path.starts_with('-') ? "./" + path : path;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("._/+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

}  // namespace

TextCorpus pick_samples(const TextCorpus& text) {
  constexpr size_t kSamples = 3;
  std::vector<size_t> usable;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!is_blank(text.source(i)) && !is_blank(text.target(i))) usable.push_back(i);
  }
  std::vector<size_t> picked(std::min(kSamples, usable.size()));
  for (size_t i = 0; i < picked.size(); ++i) {
    picked[i] = usable[(2 * i + 1) * usable.size() / (2 * picked.size())];
  }
  return text.select(picked);
}

std::vector<std::string> sample_outputs(const Session& session, const std::string& path,
                                        const TextCorpus& samples) {
  const ModelFile& model = session.model();
  std::vector<Input> sources(samples.size());
  for (size_t i = 0; i < sources.size(); ++i) sources[i] = samples.input(i);
  const std::vector<Translation> translations = session.translate(sources, {model.search});

  std::vector<std::string> lines;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string& output = translations[i].value.hypotheses.front().text;
    lines.push_back("Source:   " + shortened(samples.source(i), kMostBytesShown));
    lines.push_back("  Output: " + shortened(output, kMostBytesShown));
    if (output != samples.target(i))
      lines.push_back("  Wanted: " + shortened(samples.target(i), kMostBytesShown));
  }
  if (path.empty()) return lines;
  if (model.settings.is_image_model()) {
    lines.push_back(fmt::format("Next:\n  regard caption --model {} {}", as_shell_word(path),
                                model.image_encoder ? "PICTURE..." : "FEATURES.npy..."));
    return lines;
  }
  lines.push_back(fmt::format("Next, with {} on each line of FILE:",
                              model.tags ? "a source, a tab and its tags" : "a source"));
  lines.push_back(fmt::format("  regard translate --model {} --input FILE", as_shell_word(path)));
  return lines;
}

}  // namespace regard
