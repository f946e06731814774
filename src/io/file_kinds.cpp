#include "io/file_kinds.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/ascii.h"

namespace regard {

std::string extension_of(std::string_view path) {
  std::string name = ascii_lower(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return std::filesystem::path(name).extension().string();
}

bool is_named_like_picture(std::string_view path) {
  const std::string ending = extension_of(path);
  return ending == ".jpg" || ending == ".jpeg" || ending == ".jfif" || ending == ".png" ||
         ending == ".webp";
}

bool is_named_like_workbook(std::string_view path) {
  constexpr std::array kExtensions{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"};
  return std::ranges::count(kExtensions, extension_of(path)) > 0;
}

bool starts_like_workbook(std::string_view bytes) {
  return bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0");
}

}  // namespace regard
