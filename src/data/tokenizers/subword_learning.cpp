#include "data/tokenizers/tokenizer_learning.h"

#include <sentencepiece_processor.h>
#include <sentencepiece_trainer.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <unordered_map>
#include <unordered_set>

#include "base/fail.h"
#include "base/random.h"
#include "base/unicode.h"
#include "os/process.h"
#include "tokenize/subwords.h"

namespace regard {
namespace {

constexpr int kDefaultSize = 8000;
// SentencePiece allocates by the size asked for. It starts from a million candidates and prunes.
constexpr int kLargestSize = 1'000'000;
constexpr int kBytePieces = 256;
// Training takes some 30 bytes of memory for each byte of text.
constexpr size_t kSampleBytes = size_t{8} << 20;
// SentencePiece skips long lines, and takes quadratic time on repetitive ones.
constexpr size_t kPassageBytes = 512;
// SentencePiece also skips any line that holds this, its own sign for a rare character.
constexpr std::string_view kReservedCharacter = "\u2585";
constexpr size_t kLargestModelBytes = size_t{64} << 20;

// Cuts a line into passages that SentencePiece will learn from, between words where it can.
template <class Visit>
void for_each_passage(std::string_view line, Visit visit) {
  while (!line.empty()) {
    std::string_view passage = cut_at_character(line, kPassageBytes);
    size_t gap = 0;
    if (const size_t at = passage.find(kReservedCharacter); at != std::string_view::npos) {
      passage = passage.substr(0, at);
      gap = kReservedCharacter.size();
    } else if (passage.size() < line.size() && passage.find(' ') != std::string_view::npos) {
      passage = passage.substr(0, passage.rfind(' '));
      gap = 1;
    }
    if (!passage.empty()) visit(passage);
    line.remove_prefix(passage.size() + gap);
  }
}

// Drawn evenly from the whole text, since corpora are often sorted or joined end to end.
std::vector<std::string> sample_passages(const ForEachLine& for_each_line) {
  std::vector<std::string> sample;
  const auto add = [&](std::string_view line, const auto& is_drawn) {
    for_each_passage(to_sentencepiece_text(line), [&](std::string_view passage) {
      if (is_drawn()) sample.emplace_back(passage);
    });
  };
  // A pass is costly, and most texts need only this one.
  size_t total_bytes = 0;
  for_each_line([&](std::string_view line) {
    if (is_blank(line)) return;
    total_bytes += line.size();
    if (total_bytes <= kSampleBytes) add(line, [] { return true; });
  });
  if (total_bytes == 0) refuse_blank_training_text();
  if (total_bytes > kSampleBytes) {
    sample.clear();
    Random random(0);
    for_each_line([&](std::string_view line) {
      if (!is_blank(line)) add(line, [&] { return random.below(total_bytes) < kSampleBytes; });
    });
  }
  // Given nothing, as when all the text is reserved characters, SentencePiece ends the process.
  if (sample.empty()) sample.emplace_back(" ");
  return sample;
}

int count_alphabet(const std::vector<std::string>& passages) {
  std::unordered_set<std::string_view> alphabet{" "};  // one is added before each passage
  for (const std::string& passage : passages) {
    for (const std::string_view character : split_characters(passage)) alphabet.insert(character);
  }
  return static_cast<int>(alphabet.size());
}

class PassageIterator final : public sentencepiece::SentenceIterator {
 public:
  explicit PassageIterator(std::span<const std::string> passages) : rest_(passages) {}

  bool done() const override { return rest_.empty(); }
  void Next() override { rest_ = rest_.subspan(1); }
  const std::string& value() const override { return rest_.front(); }
  // SentencePiece's own type until 0.2.2, and Abseil's since.
  decltype(std::declval<SentenceIterator>().status()) status() const override { return {}; }

 private:
  std::span<const std::string> rest_;
};

std::string train_model(const std::vector<std::string>& passages, int size) {
  const std::unordered_map<std::string, std::string> settings = {
      {"model_type", "unigram"},
      {"vocab_size", std::to_string(size)},
      {"hard_vocab_limit", "false"},
      // Text must come back as it went in, characters never seen included.
      {"normalization_rule_name", "identity"},
      {"remove_extra_whitespaces", "false"},
      {"character_coverage", "1"},
      {"byte_fallback", "true"},
      {"eos_id", std::to_string(kEos)},
      {"unk_id", std::to_string(kUnk)},
      {"bos_id", "-1"},
      // The order of its sums, and so the result, depends on the number of threads.
      {"num_threads", "1"},
      {"minloglevel", "2"},
  };
  PassageIterator iterator(passages);
  std::string model;
  const auto status = sentencepiece::SentencePieceTrainer::Train(settings, &iterator, &model);
  if (!status.ok()) {
    fail("SentencePiece could not learn subwords ({}); try --tokens char", status.message());
  }
  return model;
}

// SentencePiece allocates on threads of its own, where a failure ends the process. So under a
// limit it gets a process of its own.
std::string train_model_within_limits(const std::vector<std::string>& passages, int size) {
  if (!os::has_memory_limit()) return train_model(passages, size);
  std::optional<std::string> model =
      os::run_in_child_process([&] { return train_model(passages, size); });
  if (!model) {
    fail(
        "out of memory while learning subwords; raise the limit that ulimit -v or -d sets, or use "
        "--tokens word or char");
  }
  return std::move(*model);
}

// A model that holds this piece and nothing else. Protocol buffers that are joined end to end
// merge, and SentencePiece has no call that adds a piece.
std::string model_of_one_piece(const std::string& piece, float score) {
  const auto field = [](char tag, const std::string& bytes) {
    assert(bytes.size() < 128);  // a piece has at most 16 characters, so one byte holds its length
    return std::string{tag, static_cast<char>(bytes.size())} + bytes;
  };
  const auto bits = std::bit_cast<std::array<char, sizeof(float)>>(score);
  return field('\x0a', field('\x0a', piece) + '\x15' + std::string(bits.begin(), bits.end()));
}

// Stops once it has more than any model holds.
std::string read_model_file(const std::string& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent))
    refuse("{} is a directory; give the path of a SentencePiece .model file", path);
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (file && bytes.size() <= kLargestModelBytes) {
    bytes.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
  }
  if (!file && !file.eof()) {
    refuse("cannot read {}: {}; give the path of a SentencePiece .model file", path,
           std::generic_category().message(errno));
  }
  return bytes;
}

}  // namespace

LearntTokenizer learn_subwords(int vocabulary_size, const ForEachLine& for_each_line) {
  const int wanted = vocabulary_size == 0 ? kDefaultSize : vocabulary_size;
  const std::vector<std::string> passages = sample_passages(for_each_line);
  const int smallest = kSpecialTokens + kBytePieces + count_alphabet(passages);
  const std::string model =
      train_model_within_limits(passages, std::max(smallest, std::min(wanted, kLargestSize)));

  LearntTokenizer learnt{load_tokenizer(TokenKind::subword, model), {}};
  const int size = learnt.tokenizer->size();
  if (size > wanted) {
    learnt.notes.push_back(fmt::format(
        "the vocabulary has {} subwords, not {}: the text's characters, the {} bytes and the marks "
        "need that many; raise --vocabulary-size to leave room for longer pieces",
        size, wanted, kBytePieces));
  } else if (size < wanted) {
    learnt.notes.push_back(fmt::format(
        "the vocabulary has {} subwords, not {}: there is too little text for more", size, wanted));
  }
  return learnt;
}

std::unique_ptr<Tokenizer> grow_subwords(const Tokenizer& old, int vocabulary_size,
                                         const ForEachLine& for_each_line) {
  sentencepiece::SentencePieceProcessor fresh;
  const std::string learnt = learn_subwords(vocabulary_size, for_each_line).tokenizer->save();
  if (!fresh.LoadFromSerializedProto(learnt).ok()) fail("SentencePiece refused its own model");
  const auto is_new = [&](std::string_view text) { return !old.find(text); };
  std::string saved = old.save();
  for (int id = kSpecialTokens + kBytePieces; id < fresh.GetPieceSize(); ++id) {
    const std::string& piece = fresh.IdToPiece(id);
    if (is_new(piece) && std::ranges::any_of(split_characters(piece), is_new)) {
      saved += model_of_one_piece(piece, fresh.GetScore(id));
    }
  }
  return load_tokenizer(TokenKind::subword, saved);
}

LearntTokenizer adopt_subwords(const std::string& path, const ForEachLine& for_each_line) {
  const std::string bytes = read_model_file(path);
  LearntTokenizer adopted{bytes.size() <= kLargestModelBytes ? parse_subwords(bytes) : nullptr, {}};
  if (!adopted.tokenizer) {
    refuse("{} is not a SentencePiece model; give the .model file that spm_train wrote", path);
  }

  const Tokenizer& tokenizer = *adopted.tokenizer;
  int64_t lines = 0;
  int64_t changed = 0;
  for_each_line([&](std::string_view line) {
    ++lines;
    if (!is_blank(line) && tokenizer.decode(tokenizer.encode(line)) != to_nfc(line)) ++changed;
  });
  if (changed > 0) {
    adopted.notes.push_back(fmt::format(
        "{} changes {} of {} training lines, by its own normalisation or for want of characters",
        path, changed, lines));
  }
  return adopted;
}

}  // namespace regard
