// Changes our safetensors files as someone would who knows the format. Changed at random, nearly
// all of them would fail their checksum, and the rest the check of their shapes.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <sstream>

#include "base/random.h"
#include "fuzz/parts.h"
#include "model_file/model_file.h"
#include "regard/commands.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace regard::fuzz {
namespace {

constexpr std::array kNumbers{"0",    "1",     "2",      "3",          "4",          "7",     "8",
                              "9",    "16",    "33",     "0.5",        "100",        "1000",  "-1",
                              "1e30", "16384", "100000", "2000000000", "2147483647", "-1e308"};
constexpr std::array kReals{0.0F, 1e-40F, 30.0F, -30.0F, 1e19F, 3e38F, -3e38F, INFINITY, NAN};
constexpr std::array kSections{"network.", "text.", "search.", "training.", "limits.", "outcome."};

std::string mutated(std::string bytes, size_t growth) {
  const size_t size = bytes.size();
  bytes.resize(size + std::max<size_t>(growth, size == 0 ? 1 : 0));
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

std::string with_checksum(std::string file) {
  constexpr size_t kStart = 37, kDigits = 8;
  if (file.size() < kStart + kDigits) return file;
  const std::string rest = file.substr(0, kStart) + file.substr(kStart + kDigits);
  const uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(rest.data()), rest.size());
  return file.replace(kStart, kDigits, fmt::format("{:08x}", sum));
}

class Mutation {
 public:
  explicit Mutation(unsigned seed) : random_(seed) {}

  std::string of(const std::string& file) try {
    if (one_in(8)) return of_header(file);
    Parts parts(file);
    if (parts.arrays.empty()) return of_header(file);
    for (size_t changes = 1 + random_.below(2); changes > 0; --changes) {
      one_in(2) ? change_setting(parts) : change_array(parts);
    }
    if (parts.metadata.contains("format_version") && !one_in(10)) fit_weights(parts);
    return parts.file();
  } catch (const Error&) {
    return of_header(file);
  }

 private:
  bool one_in(size_t count) { return random_.below(count) == 0; }

  template <class Items>
  auto& any_of(Items& items) {
    return *std::next(items.begin(), static_cast<ptrdiff_t>(random_.below(items.size())));
  }

  std::string of_header(std::string file) {
    const size_t size = std::min(file.find("]}}"), file.size());
    return with_checksum(file.replace(0, size, mutated(file.substr(0, size), 0)));
  }

  std::string value_for(const OptionInfo& option) {
    if (option.kind == OptionInfo::Kind::toggle) return one_in(2) ? "true" : "false";
    if (option.placeholder.find('|') == std::string::npos) return any_of(kNumbers);
    std::vector<std::string> choices;
    std::istringstream names(option.placeholder);
    for (std::string name; std::getline(names, name, '|');) choices.push_back(name);
    return any_of(choices);
  }

  void change_setting(Parts& parts) {
    static const std::vector<OptionInfo> options = find_command("train").options();
    if (one_in(10)) {
      const OptionInfo& option = any_of(options);
      parts.metadata[any_of(kSections) + option.name] = value_for(option);
      return;
    }
    const std::string key = any_of(parts.metadata).first;
    const auto option =
        std::ranges::find(options, key.substr(key.find('.') + 1), &OptionInfo::name);
    if (key != "checksum" && one_in(10)) {
      parts.metadata.erase(key);
    } else if (one_in(8)) {
      parts.metadata[key] = mutated(parts.metadata[key], 16);
    } else {
      parts.metadata[key] = value_for(option != options.end() ? *option : OptionInfo());
    }
  }

  // Weights are most of the arrays, and the least likely to matter.
  void change_array(Parts& parts) {
    std::string name = any_of(parts.arrays).first;
    for (int tries = one_in(3) ? 0 : 50; tries > 0 && is_real(parts.arrays[name]); --tries) {
      name = any_of(parts.arrays).first;
    }
    Parts::Array& array = parts.arrays[name];
    const size_t width = stored_width(array.type);
    if (one_in(20) && parts.arrays.size() > 1) {
      parts.arrays.erase(name);
    } else if (is_real(array) && !array.bytes.empty()) {
      const float value = any_of(kReals);
      const size_t count = array.bytes.size() / width;
      for (size_t i = one_in(2) ? 0 : random_.below(count); i < count; i += 1 + random_.below(3)) {
        std::memcpy(&array.bytes[i * width], &value, width);
      }
    } else if (array.shape.size() == 1 && (array.type == StoredType::u8 || one_in(4))) {
      array.bytes = mutated(array.bytes, 64);
      array.shape = {std::ssize(array.bytes) / static_cast<int64_t>(width)};
      array.bytes.resize(array.shape[0] * width);
    } else if (const size_t size = array.bytes.size(); size > 0) {
      array.bytes = mutated(array.bytes, 0);
      array.bytes.resize(size);
    }
  }

  static bool is_real(const Parts::Array& array) { return array.type == StoredType::f32; }

  // Gives the file the weights that its settings and tokenisers now call for.
  void fit_weights(Parts& parts) try {
    constexpr size_t kMostWeights = 10'000;
    const std::string file = parts.file();
    const ModelFile model = read_model_outline(SafetensorsFile::in_memory(file, "the input"));
    if (model.network->weights().count() > kMostWeights) return;
    const auto fit = [&](const std::string& name, const std::vector<int64_t>& shape, size_t size) {
      if (parts.arrays.contains(name) && parts.arrays[name].shape == shape) return;
      std::vector<float> values(size);
      for (float& value : values) value = static_cast<float>(2 * random_.uniform() - 1);
      parts.set(name, StoredType::f32, shape, values);
    };
    for (const Weight& weight : model.network->weights().all()) {
      fit(weight.name, stored_shape(weight), weight.value.size());
      if (!parts.metadata.contains("run.step")) continue;
      for (const char* mean : {"optimizer.0.", "optimizer.1."}) {
        fit(mean + weight.name, {weight.value.rows, weight.value.cols}, weight.value.size());
      }
    }
  } catch (const InputError&) {
    return;  // the file is a test of that refusal as it stands
  }

  Random random_;
};

}  // namespace
}  // namespace regard::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  const std::string file = regard::fuzz::Mutation(seed).of({data, data + size});
  if (file.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::ranges::copy(file, data);
  return file.size();
}
