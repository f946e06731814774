#pragma once

#include <string>
#include <vector>

#include "data/link_file.h"
#include "metrics/evaluation/evaluation.h"
#include "regard/evaluation.h"
#include "tables/table_options.h"

namespace regard {

// The files of `evaluate`, read and lined up.
struct TestFiles : TestTexts {
  std::string output_column;  // empty if the output and the baseline are plain lines

  bool has_sources(const TableOptions& options) const;
};

// Those of a file, or those in its place.
std::vector<std::string> lines_of(const Lines& text, const ReadOptions& options);

// Refuses files that are empty, or that do not have the same number of rows.
TestSet read_test_set(const TestFiles& files, const TableOptions& options, Listener& listener);

// As read_test_set, for files of captions: each output is matched to its picture's references, in
// any order. `plain` puts both in lower case, without punctuation.
TestSet read_caption_set(const TestFiles& files, const TableOptions& options, bool plain,
                         Listener& listener);

// As read_test_set, for files of links. They become Pharaoh lines that count from 0. `origin` is
// that of the reference.
TestSet read_link_set(const TestFiles& files, LinkOrigin origin, const ReadOptions& options,
                      Listener& listener);

}  // namespace regard
