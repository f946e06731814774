#include "model_file/model_file.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include <functional>
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "io/safetensors.h"
#include "model_file/int8_weights.h"

namespace regard {
namespace {

constexpr const char* kSourceTokenizer = "tokenizer.source";
constexpr const char* kTargetTokenizer = "tokenizer.target";
constexpr const char* kTagTokenizer = "tokenizer.tags";
constexpr const char* kConventions = "text.conventions";
constexpr const char* kMemory = "text.memory";
constexpr const char* kTunedSection = "tuned";
constexpr const char* kEncoderKey = "image.encoder";
constexpr const char* kCommonTokens = "shortlist.common";
constexpr const char* kPartnerTokens = "shortlist.partners";
constexpr size_t kMostCommonTokens = 4096;
constexpr size_t kMostPartners = 256;
// A step's time grows with the square of the beam. Only a user may ask for a wider one.
constexpr int kWidestDefaultBeam = 100;

template <class T>
std::span<const T> as(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

StoredTensor stored(const Weight& weight, std::span<const std::byte> values = {}) {
  return {weight.name, StoredType::f32, stored_shape(weight), values};
}

std::array<StoredTensor, 2> stored_as_int8(const Weight& weight, const Int8Weight& rounded = {}) {
  return {{{weight.name, StoredType::i8, stored_shape(weight),
            std::as_bytes(std::span(rounded.values))},
           {weight.name + ".scale",
            StoredType::f32,
            {weight.value.rows},
            std::as_bytes(std::span(rounded.scales))}}};
}

bool is_int8_in(const SafetensorsFile& file, const Weight& weight) {
  const StoredTensor* found = file.find(weight.name);
  return found != nullptr && found->type == StoredType::i8 && is_worth_quantizing(weight);
}

// Before the names of what each direction has of its own.
std::string prefix_for(const ModelFile& whole, const ModelFile& direction) {
  return whole.directions.empty() ? "" : direction.text.languages().text() + '/';
}

std::array<StoredTensor, 2> stored(const Shortlist& list, int64_t common, int source_size,
                                   const std::string& prefix) {
  return {
      {{prefix + kCommonTokens, StoredType::i32, {common}, std::as_bytes(std::span(list.common))},
       {prefix + kPartnerTokens,
        StoredType::i32,
        {source_size, static_cast<int64_t>(list.width)},
        std::as_bytes(std::span(list.partners))}}};
}

Shortlist read_shortlist(const SafetensorsFile& file, const ModelFile& model,
                         const std::string& prefix) {
  const StoredTensor* found = file.find(prefix + kCommonTokens);
  if (found == nullptr) return {};
  const auto read = [&](const StoredTensor& wanted) {
    const std::span<const Token> tokens = as<Token>(read_tensor(file, wanted));
    const int size = model.target->size();
    if (std::ranges::any_of(tokens, [=](Token token) { return token < 0 || token >= size; })) {
      refuse("{} has a shortlist with tokens that it lacks; train it again", file.path());
    }
    return std::vector(tokens.begin(), tokens.end());
  };
  const StoredTensor* table = file.find(prefix + kPartnerTokens);
  const size_t width = table != nullptr ? as<Token>(table->bytes).size() / model.source->size() : 0;
  if (width > kMostPartners || as<Token>(found->bytes).size() > kMostCommonTokens) {
    refuse(
        "{} has a shortlist of over {} common tokens, or {} for each source token; train it again",
        file.path(), kMostCommonTokens, kMostPartners);
  }
  const auto [common, partners] =
      stored({.width = width}, std::ssize(as<Token>(found->bytes)), model.source->size(), prefix);
  return {read(common), read(partners), width};
}

// Every shape is checked first, so a small file cannot claim a large amount of memory.
void read_weights(Weights& weights, const SafetensorsFile& file, DType real, bool keep_int8) {
  for (const Weight& weight : weights.all()) {
    if (!is_int8_in(file, weight)) {
      read_tensor(file, stored(weight));
      continue;
    }
    for (const StoredTensor& part : stored_as_int8(weight)) read_tensor(file, part);
    if (keep_int8) weights.hold_as_int8(weight);
  }
  weights.allocate_values(real);
  for (const Weight& weight : weights.all()) {
    if (is_int8_in(file, weight)) {
      const auto [values, scales] = stored_as_int8(weight);
      restore(weight.value, as<int8_t>(read_tensor(file, values)),
              as<float>(read_tensor(file, scales)));
    } else if (const auto bytes = read_tensor(file, stored(weight)); real == DType::f32) {
      std::memcpy(weight.value.data, bytes.data(), bytes.size());
    } else {
      upload(weight.value, as<float>(bytes));
    }
  }
}

std::unique_ptr<Tokenizer> read_tokenizer(const SafetensorsFile& file, const char* name,
                                          TokenKind kind) {
  const StoredTensor* found = file.find(name);
  if (found == nullptr) refuse("it has no {}", name);
  return load_tokenizer(kind, as_chars(found->bytes));
}

std::unique_ptr<Masker> read_masker(const SafetensorsFile& file, const ModelFile& model,
                                    const std::string& prefix) {
  const StoredTensor* found = file.find(prefix + kConventions);
  if (found == nullptr) refuse("it has no {}", kConventions);
  if (!model.text.can_have_stand_ins() || model.settings.is_image_model())
    refuse("its tokens cannot have stand-ins");
  return std::make_unique<Masker>(Conventions::load(as_chars(found->bytes)));
}

std::vector<LanguagePair> parse_directions(const std::string& list) {
  std::vector<LanguagePair> pairs;
  for (const std::string_view word : split_words(list)) {
    const std::optional<LanguagePair> pair = LanguagePair::parse(word);
    if (!pair || pairs.size() == kMostDirections || std::ranges::count(pairs, *pair) > 0)
      refuse("its list of languages is damaged");
    pairs.push_back(*pair);
  }
  return pairs;
}

void read_direction(const SafetensorsFile& file, ModelFile& direction, const std::string& prefix) {
  if (direction.settings.stand_ins) direction.masker = read_masker(file, direction, prefix);
  if (const StoredTensor* memory = file.find(prefix + kMemory))
    direction.memory = TranslationMemory(std::string(as_chars(memory->bytes)));
  direction.tuned = read_section(file, prefix + kTunedSection);
  read_settings<SearchDefaults>(direction.tuned);
}

std::unique_ptr<ResNet> declare_encoder(const SafetensorsFile& file,
                                        const NetworkSettings& network) {
  if (network.is_image_model() && network.feature_size == 0) refuse("it has no size of features");
  const auto named = file.metadata().find(kEncoderKey);
  if (named == file.metadata().end()) return nullptr;
  for (const int layers : {18, 34, 50}) {
    if (named->second != fmt::format("resnet{}", layers)) continue;
    auto encoder = std::make_unique<ResNet>(layers);
    if (network.is_image_model() && encoder->depth() == network.feature_size) return encoder;
  }
  refuse("its image encoder does not fit it");
}

void check_format(const SafetensorsFile& file) {
  const auto version = file.metadata().find("format_version");
  if (version == file.metadata().end()) {
    refuse("{} is not a Regard model; give a file that `regard train` wrote", file.path());
  }
  const int number = as_count(version->second);
  if (number < 1 || number > kNewestFormat) {
    refuse("{} has format version {}, and this Regard reads versions 1 to {}; use a newer Regard",
           file.path(), number >= 0 ? version->second : excerpt(version->second), kNewestFormat);
  }
}

// Calls write(tensors, metadata).
template <class Write>
auto serialize(const ModelFile& model, const Attachments& attachments, const Write& write) {
  assert(model.network->weights().values().type == DType::f32);
  std::map<std::string, Options> sections = attachments.sections;
  sections.insert({{"network", values_of(model.settings)},
                   {"text", values_of(model.text)},
                   {"search", values_of(model.search)},
                   {"training", model.training},
                   {"outcome", model.outcome}});
  for (const char* name : {"foresight", "output-norm", "stand-ins"}) {  // version 1 has none
    if (sections["network"].value(name) == "false") sections["network"].erase(name);
  }
  for (const char* name : {"heads", "pre-norm", "share-embeddings"}) {
    if (!model.settings.has_heads()) sections["network"].erase(name);
  }
  if (model.settings.members == 1) sections["network"].erase("members");
  if (model.search.min_length_margin == 0) sections["search"].erase("min-length-margin");
  if (!model.text.sort_tags) sections["text"].erase("sort-tags");
  if (model.calibration) sections.emplace("calibration", values_of(*model.calibration));
  if (!model.fold_language.empty()) sections["text"].set("fold-language", model.fold_language);
  std::string directions;
  for (const ModelFile& each : model.directions)
    directions += (directions.empty() ? "" : " ") + each.text.languages().text();
  if (!directions.empty()) sections["text"].set("directions", directions);
  for (const ModelFile& each : model.each_direction())
    sections.emplace(prefix_for(model, each) + kTunedSection, each.tuned);
  std::map<std::string, std::string> metadata{
      {"format", "regard"}, {"format_version", std::to_string(model.format_version())}};
  for (const auto& [section, options] : sections) {
    for (const auto& [name, uses] : options.all()) {
      metadata[fmt::format("{}.{}", section, name)] = options.value(name);
    }
  }

  const std::string source = model.source->save();
  const std::string target = model.target->save();
  const std::string tags = model.tags ? model.tags->save() : "";
  std::vector<StoredTensor> tensors = attachments.tensors;
  if (model.tags) tensors.push_back(stored_text(kTagTokenizer, tags));
  tensors.push_back(stored_text(kSourceTokenizer, source));
  tensors.push_back(stored_text(kTargetTokenizer, target));
  std::deque<Int8Weight> rounded;
  const auto add = [&](const auto& parts) {
    tensors.insert(tensors.end(), parts.begin(), parts.end());
  };
  const auto add_weights = [&](const Weights& weights) {
    const std::span<std::byte> values = weights.fetch_values();
    for (const Weight& weight : weights.all()) {
      if (model.quantized && is_worth_quantizing(weight)) {
        add(stored_as_int8(weight, rounded.emplace_back(quantize(weight))));
      } else {
        tensors.push_back(stored(weight, weights.part_of(values, weight)));
      }
    }
  };
  add_weights(model.network->weights());
  if (model.image_encoder) {
    add_weights(model.image_encoder->weights());
    metadata[kEncoderKey] = fmt::format("resnet{}", model.image_encoder->layers());
  }
  std::deque<std::string> conventions;
  for (const ModelFile& each : model.each_direction()) {
    const std::string prefix = prefix_for(model, each);
    if (each.masker)
      tensors.push_back(stored_text(prefix + kConventions,
                                    conventions.emplace_back(each.masker->conventions().save())));
    if (each.memory.size() > 0)
      tensors.push_back(stored_text(prefix + kMemory, each.memory.text()));
    if (!each.shortlist.empty())
      add(stored(each.shortlist, std::ssize(each.shortlist.common), model.source->size(), prefix));
  }
  return write(tensors, metadata);
}

}  // namespace

Setting& declare_token_kind(SettingList& list, std::string_view name, TokenKind& kind,
                            std::string_view help) {
  return list.add(name, kind, {"word", "char", "subword", "decomposed"}, help).from_data();
}

void TextSettings::declare(SettingList& list) {
  list.group("Text");
  declare_token_kind(list, "source-tokens", source_tokens,
                     "The kind of token for the source alone");
  declare_token_kind(list, "target-tokens", target_tokens,
                     "The kind of token for the target alone");
  list.add("fold-case", fold_case, {"none", "lower", "upper"}, "Read every source in this case")
      .from_data()
      .tunable();
  list.add("sort-tags", sort_tags, "Take feature tags as a set, whatever their order").from_data();
  list.add("source-language", source_language, "CODE", "Stored in the model, such as en").tunable();
  list.add("target-language", target_language, "CODE", "Stored in the model, such as de").tunable();
}

Options ModelFile::all_settings() const {
  Options all = values_of(settings).override_with(values_of(text)).override_with(training);
  if (text.source_language.empty()) all.erase("source-language");
  if (text.target_language.empty()) all.erase("target-language");
  return all.override_with(values_of(search));
}

std::vector<int64_t> stored_shape(const Weight& weight) {
  if (weight.is_vector()) return {weight.value.cols};
  return {weight.value.rows, weight.value.cols};
}

void save_model(const std::string& path, const ModelFile& model, const Attachments& attachments) {
  serialize(model, attachments, std::bind_front(write_safetensors, path));
}

std::string model_bytes(const ModelFile& model) { return serialize(model, {}, safetensors_bytes); }

ModelFile read_model_outline(const SafetensorsFile& file) {
  check_format(file);
  // all_settings() joins the sections, so this one must not speak for the others.
  ModelFile model{.training = without<NetworkSettings>(without<TextSettings>(
                      without<SearchDefaults>(read_section(file, "training")))),
                  .outcome = read_section(file, "outcome")};
  model.has_met_unk =
      model.training.contains("vocabulary-size") || model.training.value("min-count") != "1";
  model.has_plain_captions = model.training.value("plain-captions") == "true";
  try {
    model.settings = read_settings<NetworkSettings>(read_section(file, "network"));
    Options text = read_section(file, "text");
    model.fold_language = text.value("fold-language");
    const std::vector<LanguagePair> directions = parse_directions(text.value("directions"));
    for (const char* name : {"fold-language", "directions"}) text.erase(name);
    model.text = read_settings<TextSettings>(text);
    model.search = read_settings<SearchDefaults>(read_section(file, "search"));
    if (const Options fitted = read_section(file, "calibration"); !fitted.all().empty())
      model.calibration = read_settings<Calibration>(fitted);
    model.source = read_tokenizer(file, kSourceTokenizer, model.text.source_tokens);
    // Parsing subwords is a third of a small model's start, and both sides often have the same.
    const StoredTensor* target = file.find(kTargetTokenizer);
    const bool is_shared = target != nullptr &&
                           model.text.source_tokens == model.text.target_tokens &&
                           as_chars(target->bytes) == as_chars(file.find(kSourceTokenizer)->bytes);
    model.target =
        is_shared ? model.source : read_tokenizer(file, kTargetTokenizer, model.text.target_tokens);
    if (file.find(kTagTokenizer) != nullptr) {
      model.tags = read_tokenizer(file, kTagTokenizer, TokenKind::word);
    }
    if (model.settings.is_image_model() && !directions.empty())
      refuse("its list of languages is damaged");
    model.set_directions(directions);
    for (ModelFile& each : model.each_direction())
      read_direction(file, each, prefix_for(model, each));
    model.image_encoder = declare_encoder(file, model.settings);
    model.network = make_network(model.settings, model.vocabulary_sizes());
  } catch (const InputError& error) {
    refuse("{} is not a model that this Regard can use: {}", file.path(), error.what());
  }
  for (ModelFile& each : model.each_direction()) {
    if (!model.settings.is_transducer())
      each.shortlist = read_shortlist(file, model, prefix_for(model, each));
  }
  model.quantized = std::ranges::any_of(model.network->weights().all(), [&](const Weight& weight) {
    return is_int8_in(file, weight);
  });
  model.update_directions();
  return model;
}

ModelFile read_model(const SafetensorsFile& file, DType real) {
  ModelFile model = read_model_outline(file);
  read_weights(model.network->weights(), file, real, false);
  if (model.image_encoder) read_weights(model.image_encoder->weights(), file, DType::f32, false);
  return model;
}

ModelFile load_model(SafetensorsFile opened, Backend& backend) {
  std::optional<SafetensorsFile> file(std::move(opened));
  ModelFile model = read_model_outline(*file);
  Weights& weights = model.network->weights();
  read_weights(weights, *file, backend.real, !backend.device);
  if (model.image_encoder) read_weights(model.image_encoder->weights(), *file, DType::f32, false);
  file.reset();
  for (ModelFile& each : model.each_direction()) {
    each.search = read_settings(each.tuned, each.search);
    each.search.beam_size = std::min(each.search.beam_size, kWidestDefaultBeam);
  }
  weights.pack(backend);
  weights.fill_lookups(backend);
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
