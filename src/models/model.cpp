#include "models/model.h"

#include <cstring>

#include "base/fail.h"

namespace regard {
namespace {

constexpr const char* kSourceTokenizer = "tokenizer.source";
constexpr const char* kTargetTokenizer = "tokenizer.target";
constexpr const char* kTagTokenizer = "tokenizer.tags";

StoredTensor stored(const Weight& weight, std::span<const std::byte> values = {}) {
  return {weight.name, StoredType::f32, stored_shape(weight), values};
}

// Metadata can hold only text, so a tokeniser is a tensor of bytes.
StoredTensor stored(const char* name, const std::string& bytes) {
  return {name, StoredType::u8, {std::ssize(bytes)}, std::as_bytes(std::span(bytes))};
}

std::unique_ptr<Tokenizer> read_tokenizer(const SafetensorsFile& file, const char* name,
                                          TokenKind kind) {
  const StoredTensor* found = file.find(name);
  if (found == nullptr) refuse("it has no {}", name);
  return load_tokenizer(kind,
                        {reinterpret_cast<const char*>(found->bytes.data()), found->bytes.size()});
}

void check_format(const SafetensorsFile& file) {
  const auto version = file.metadata().find("format_version");
  if (version == file.metadata().end()) {
    refuse("{} is not a Regard model; give a file that `regard train` wrote", file.path());
  }
  if (version->second != std::to_string(kFormatVersion)) {
    refuse("{} has format version {}, and this Regard reads version {}; use a newer Regard",
           file.path(), version->second, kFormatVersion);
  }
}

}  // namespace

void declare_token_kind(SettingList& list, std::string_view name, TokenKind& kind,
                        std::string_view help) {
  list.add(name, kind, {"word", "char", "subword", "decomposed"}, help);
}

void TextSettings::declare(SettingList& list) {
  list.group("Text");
  declare_token_kind(list, "source-tokens", source_tokens,
                     "The kind of token for the source alone");
  declare_token_kind(list, "target-tokens", target_tokens,
                     "The kind of token for the target alone");
  list.add("fold-case", fold_case, {"none", "lower", "upper"}, "Read every source in this case");
  list.add("source-language", source_language, "CODE", "Stored in the model, such as en");
  list.add("target-language", target_language, "CODE", "Stored in the model, such as de");
}

Options Model::all_settings() const {
  Options all = values_of(settings).override_with(values_of(text)).override_with(training);
  if (text.source_language.empty()) all.erase("source-language");
  if (text.target_language.empty()) all.erase("target-language");
  return all.override_with(search);
}

std::vector<int64_t> stored_shape(const Weight& weight) {
  if (weight.is_vector()) return {weight.value.cols};
  return {weight.value.rows, weight.value.cols};
}

void save_model(const std::string& path, const Model& model, const Attachments& attachments) {
  assert(model.network->weights().values().type == DType::f32);
  std::map<std::string, Options> sections = attachments.sections;
  sections.insert({{"network", values_of(model.settings)},
                   {"text", values_of(model.text)},
                   {"search", model.search},
                   {"training", model.training},
                   {"outcome", model.outcome}});
  std::map<std::string, std::string> metadata{{"format", "regard"},
                                              {"format_version", std::to_string(kFormatVersion)}};
  for (const auto& [section, options] : sections) {
    for (const auto& [name, uses] : options.all()) {
      metadata[fmt::format("{}.{}", section, name)] = options.value(name);
    }
  }

  const std::string source = model.source->save();
  const std::string target = model.target->save();
  const std::string tags = model.tags ? model.tags->save() : "";
  std::vector<StoredTensor> tensors = attachments.tensors;
  if (model.tags) tensors.push_back(stored(kTagTokenizer, tags));
  tensors.push_back(stored(kSourceTokenizer, source));
  tensors.push_back(stored(kTargetTokenizer, target));
  const Weights& weights = model.network->weights();
  const std::span<std::byte> values = weights.fetch_values();
  for (const Weight& weight : weights.all()) {
    tensors.push_back(stored(weight, weights.part_of(values, weight)));
  }
  write_safetensors(path, tensors, metadata);
}

Model read_model_outline(const SafetensorsFile& file) {
  check_format(file);
  Model model{.search = read_section(file, "search"),
              .training = read_section(file, "training"),
              .outcome = read_section(file, "outcome")};
  try {
    model.settings = read_settings<NetworkSettings>(read_section(file, "network"));
    model.text = read_settings<TextSettings>(read_section(file, "text"));
    model.source = read_tokenizer(file, kSourceTokenizer, model.text.source_tokens);
    model.target = read_tokenizer(file, kTargetTokenizer, model.text.target_tokens);
    if (file.find(kTagTokenizer) != nullptr) {
      model.tags = read_tokenizer(file, kTagTokenizer, TokenKind::word);
    }
    model.network = make_network(model.settings, model.vocabulary_sizes());
  } catch (const InputError& error) {
    refuse("{} is not a model that this Regard can use: {}", file.path(), error.what());
  }
  return model;
}

Model read_model(const SafetensorsFile& file, DType real) {
  Model model = read_model_outline(file);
  // Every shape is checked first, so a small file cannot claim a large amount of memory.
  Weights& weights = model.network->weights();
  for (const Weight& weight : weights.all()) read_tensor(file, stored(weight));
  weights.allocate_values(real);
  for (const Weight& weight : weights.all()) {
    const std::span<const std::byte> bytes = read_tensor(file, stored(weight));
    if (real == DType::f32) {
      std::memcpy(weight.value.data, bytes.data(), bytes.size());
    } else {
      upload<float>(weight.value,
                    {reinterpret_cast<const float*>(bytes.data()), weight.value.size()});
    }
  }
  return model;
}

Model load_model(const std::string& path, Backend& backend) {
  Model model = read_model(SafetensorsFile(path), backend.real);
  model.network->weights().pack(backend);
  return model;
}

Options read_section(const SafetensorsFile& file, const std::string& section) {
  const std::string prefix = section + '.';
  Options options;
  for (const auto& [key, value] : file.metadata()) {
    if (key.starts_with(prefix)) options.set(key.substr(prefix.size()), value);
  }
  return options;
}

std::span<const std::byte> read_tensor(const SafetensorsFile& file, const StoredTensor& wanted) {
  const StoredTensor* found = file.find(wanted.name);
  if (found == nullptr || found->type != wanted.type || found->shape != wanted.shape) {
    refuse("{} does not hold the tensor {} that its settings call for; train it again", file.path(),
           wanted.name);
  }
  return found->bytes;
}

}  // namespace regard
