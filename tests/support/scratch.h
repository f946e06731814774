#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

namespace regard::testing {

// A temporary folder that is removed, with all that it holds, on destruction.
class Scratch {
 public:
  Scratch() {
    std::random_device random;
    do {
      const std::string name = "regard-test-" + std::to_string(random());
      folder_ = (std::filesystem::temp_directory_path() / name).string();
    } while (!std::filesystem::create_directory(folder_));
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(std::string_view name) const { return folder_ + '/' + std::string(name); }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const {
    std::ofstream file(path(name), std::ios::binary);
    if (!(file << contents << std::flush)) throw_errno(path(name));
    return path(name);
  }

  std::string read(std::string_view name) const {
    std::ifstream file(path(name), std::ios::binary);
    if (!file) throw_errno(path(name));
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  [[noreturn]] static void throw_errno(const std::string& file) {
    throw std::system_error(errno, std::generic_category(), file);
  }

  std::string folder_;
};

}  // namespace regard::testing
