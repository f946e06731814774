#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a file's name and first bytes say about it.
namespace regard {

// In lower case and without a compression's ending: ".csv" for "Pairs.CSV.gz". Empty if there is
// none.
std::string extension_of(std::string_view path);

// Whether a file that is to be written should be gzipped. Refuses the name of another compression.
bool is_named_for_gzip(std::string_view path);

// The path itself, or for a folder all the files in it and below it, in order. Hidden ones are left
// out.
std::vector<std::string> files_in(const std::string& path);

// JPEG, PNG or WebP.
bool is_named_like_picture(std::string_view path);

bool is_named_like_workbook(std::string_view path);

enum class Compression { undecided, none, gzip, bzip2, xz, zstd };

// Undecided while more bytes could change the answer, which they cannot after a line's end.
Compression compression_of(std::string_view first_bytes);
std::string_view name_of(Compression compression);

bool starts_like_zip(std::string_view first_bytes);

struct FileKind {
  std::string_view name;     // "a Word document"
  std::string_view way_out;  // for someone who gave it as text or a table
  bool is_table = false;     // of a format that Regard reads
};

// What a file is, if it is of a known kind that is not plain text.
std::optional<FileKind> binary_kind(std::string_view path, std::string_view first_bytes);

}  // namespace regard
