#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct archive;

// Zip archives in memory. No member's name ever becomes a path.
namespace regard {

struct ZipMember {
  std::string name, bytes;
};

// Both refuse an archive that is damaged, or gives more than `most_bytes`.
std::vector<ZipMember> read_zip(std::string_view zip, uint64_t most_bytes);
// The file of this name, in any letter case.
std::optional<std::string> zip_member(std::string_view zip, std::string_view name,
                                      uint64_t most_bytes);

class ZipWriter {
 public:
  ZipWriter();
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;

  void add(const std::string& name, std::string_view bytes);
  std::string finish() &&;

 private:
  void check(bool has_worked) const;

  std::string zip_;
  std::unique_ptr<archive, int (*)(archive*)> writer_;
};

}  // namespace regard
