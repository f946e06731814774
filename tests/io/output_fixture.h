#pragma once

#include <gmock/gmock.h>

#include "io/output_file.h"
#include "regard/error.h"
#include "support/scratch.h"

namespace regard {

inline void replace(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

class Output : public ::testing::Test {
 protected:
  ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(scratch_.path("")), {});
  }

  testing::Scratch scratch_;
  const std::string path_ = scratch_.write("out", "old");
};

}  // namespace regard
