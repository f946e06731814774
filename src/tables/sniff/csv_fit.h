#pragma once

#include <cstddef>

#include "tables/rows/rows.h"
#include "tables/sniff/dialect.h"

namespace regard {

// How well some lines read as CSV with one separator. Blank rows are not counted.
struct CsvFit {
  Dialect dialect;
  size_t titles = 0;    // the rows of one cell that come before any wider or broken row
  size_t rows = 0;      // all the others
  size_t agreeing = 0;  // those of them that have the usual width, if that is two or more
};

CsvFit fit_csv(const FirstRows& lines, char separator);

}  // namespace regard
