#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "formats/formats.h"
#include "support/refusal.h"

namespace regard::testing {

using Segments = std::vector<std::string>;

// A file of one format, from English to German.
struct Sample {
  Document read() const { return read_document(bytes, {format, "file", "", "en", "de"}); }
  Segments segments() const { return read().segments; }
  std::string unchanged() const { return read().rebuild(segments()); }
  std::string with(const Segments& translations) const {
    const Document document = read();
    EXPECT_EQ(document.segments.size(), translations.size());
    return document.segments.size() == translations.size() ? document.rebuild(translations) : "";
  }
  std::string refused() const {
    return refusal([&] { read(); });
  }

  DocumentFormat format;
  std::string bytes;
};

inline std::string repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace regard::testing
