#include "io/safetensors.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "support/scratch.h"

namespace regard {
namespace {

using ::testing::HasSubstr;

constexpr std::array<float, 3> kFloats{1, -2, 0.5};
constexpr std::array<double, 1> kDouble{3.25};
constexpr std::array<uint8_t, 3> kBytes{7, 0, 255};

std::vector<StoredTensor> example() {
  return {{"bytes", StoredType::u8, {3}, std::as_bytes(std::span(kBytes))},
          {"empty", StoredType::i8, {0, 4}, {}},
          {"floats", StoredType::f32, {1, 3}, std::as_bytes(std::span(kFloats))},
          {"scalar", StoredType::f64, {}, std::as_bytes(std::span(kDouble))}};
}

// A file with a true checksum, made as the format is described and not by the writer.
std::string forge(std::string_view entries, size_t data_bytes) {
  std::string header = fmt::format(R"({{"__metadata__":{{"checksum":""}}{}}})", entries);
  while (header.size() % 8 != 0) header += ' ';
  const uint64_t length = header.size() + 8;
  std::string file(reinterpret_cast<const char*>(&length), 8);
  file += header + std::string(data_bytes, '\0');
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), file.size());
  return file.insert(37, fmt::format("{:08x}", crc));
}

std::string entry(std::string_view type, std::string_view shape, std::string_view offsets,
                  std::string_view name = "a") {
  return fmt::format(R"(,"{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{}]}})", name, type,
                     shape, offsets);
}

class Safetensors : public ::testing::Test {
 protected:
  Safetensors() { write_safetensors(path_, example(), {{"note", "\"ü\"\n"}}); }

  static std::string refusal_of_path(const std::string& path) {
    try {
      const SafetensorsFile file(path);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }
  std::string refusal(std::string_view bytes) {
    std::filesystem::remove(scratch_.path("other"));  // rewriting in place makes ext4 sync
    return refusal_of_path(scratch_.write("other", bytes));
  }

  testing::Scratch scratch_;
  const std::string path_ = scratch_.path("model");
};

TEST_F(Safetensors, ReadsBackAlignedTensorsAndMetadata) {
  const SafetensorsFile file(path_);
  EXPECT_EQ(file.metadata().at("note"), "\"ü\"\n");
  EXPECT_EQ(file.tensors().size(), 4U);
  EXPECT_EQ(file.find("absent"), nullptr);
  for (const StoredTensor& written : example()) {
    const StoredTensor* read = file.find(written.name);
    ASSERT_NE(read, nullptr);
    EXPECT_EQ(read->type, written.type);
    EXPECT_EQ(read->shape, written.shape);
    EXPECT_TRUE(std::ranges::equal(read->bytes, written.bytes));
  }
  EXPECT_EQ(reinterpret_cast<uintptr_t>(file.find("scalar")->bytes.data()) % 64, 0U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(file.find("floats")->bytes.data()) % 4, 0U);
}

TEST_F(Safetensors, TheSameContentsGiveTheSameBytesEvenOverAnOpenFile) {
  const std::string before = scratch_.read("model");
  const SafetensorsFile file(path_);
  const std::vector<StoredTensor> reversed(file.tensors().rbegin(), file.tensors().rend());
  write_safetensors(path_, reversed, file.metadata());
  EXPECT_EQ(scratch_.read("model"), before);
}

TEST_F(Safetensors, RefusesAnyAlteredByte) {
  const std::string good = scratch_.read("model");
  for (size_t i = 0; i < good.size(); ++i) {
    for (const int flip : {0x01, 0x20, 0x80, ' ' ^ '\t'}) {
      std::string bad = good;
      bad[i] = static_cast<char>(bad[i] ^ flip);
      ASSERT_NE(refusal(bad), "accepted") << "byte " << i;
      if (i >= 37) {
        ASSERT_THAT(refusal(bad), HasSubstr("altered")) << "byte " << i;
      }
    }
  }
  EXPECT_THAT(refusal(good + '\0'), HasSubstr("altered"));
}

TEST_F(Safetensors, RefusesACutAtAnyByte) {
  const std::string good = scratch_.read("model");
  for (size_t size = 0; size < good.size(); ++size) {
    ASSERT_THAT(refusal(good.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST_F(Safetensors, NamesWhatIsNotAModel) {
  EXPECT_THAT(refusal_of_path(scratch_.path("absent")), HasSubstr("absent does not exist"));
  EXPECT_THAT(refusal_of_path(scratch_.path("")), HasSubstr("is a folder"));
  EXPECT_THAT(refusal("Two dogs run in the snow.\n"), HasSubstr("not a Regard file"));
}

TEST_F(Safetensors, ATrueChecksumExcusesNothing) {
  ASSERT_EQ(refusal(forge(entry("F32", "2", "0,8"), 8)), "accepted");
  std::string many;
  for (int i = 0; i < 5000; ++i) many += entry("U8", "0", "0,0", std::to_string(i));
  for (const std::string& entries : {
           entry("F32", "3", "0,8"),
           entry("F17", "4", "0,8"),
           entry("U8", "4", "4,8"),
           entry("U8", "-8", "8,0"),
           entry("U8", "8.0", "0,8"),
           entry("U8", "8", "0"),
           entry("F64", "2305843009213693953", "0,8"),
           entry("U8", "8", "18446744073709551608,0"),
           entry("U8", "8", "0,8") + entry("U8", "8", "0,8"),
           entry("U8", "8", "0,8") + entry("U8", "4", "4,8", "b"),
           entry("U8", "1", "0,1") + entry("F32", "1", "1,5", "b") + entry("U8", "3", "5,8", "c"),
           std::string(R"(,"a":7)"),
           std::string(R"(,"__metadata__":7)"),
           R"(,"a":{"shape":)" + std::string(100'000, '['),
           many + entry("U8", "8", "0,8"),
           entry("U8", "8", "0,8") + std::string(4 << 20, ' '),
       }) {
    EXPECT_THAT(refusal(forge(entries, 8)), HasSubstr("altered")) << entries.substr(0, 200);
  }
}

TEST_F(Safetensors, NeverWritesWhatItCouldNotRead) {
  std::vector<StoredTensor> wrong_shape = example();
  wrong_shape[0].shape = {4};
  std::vector<StoredTensor> same_name = example();
  same_name[0].name = "scalar";
  EXPECT_THROW(write_safetensors(path_, wrong_shape, {}), Error);
  EXPECT_THROW(write_safetensors(path_, same_name, {}), Error);
  EXPECT_THROW(write_safetensors(path_, {}, {{"note", "\xff"}}), Error);
  EXPECT_THROW(write_safetensors(path_, {}, {{"note", std::string(4 << 20, 'x')}}), Error);
  EXPECT_EQ(refusal_of_path(path_), "accepted");
}

}  // namespace
}  // namespace regard
