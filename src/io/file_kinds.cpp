#include "io/file_kinds.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "base/ascii.h"
#include "base/fail.h"

namespace regard {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kAsTable =
    "give it as a table, which for translate takes --source-column or --format table";
constexpr std::string_view kSaveSheet =
    "open it in your spreadsheet, and save it as .xlsx or CSV UTF-8";
constexpr std::string_view kSaveText = "save its text as plain text, or its table as CSV UTF-8";
constexpr std::string_view kExport = "export its rows as CSV or JSON Lines";
constexpr std::string_view kUnpack = "unpack it first";
constexpr std::string_view kCheck = "check which file goes with which flag";
constexpr std::string_view kForCaptions = "pictures go to `regard caption`, or to --images";

struct Signature {
  size_t offset;
  std::string_view bytes;
  FileKind kind;
  std::string_view also = {};  // anywhere, where `bytes` alone might be text or another kind
};

constexpr auto kSignatures = std::to_array<Signature>({
    {0, "%PDF-", {"a PDF document", kSaveText}, " obj"},
    {0, "{\\rtf1", {"an RTF document", kSaveText}},
    {0, "\x89PNG", {"a PNG picture", kForCaptions}},
    {0, "\xFF\xD8\xFF", {"a JPEG picture", kForCaptions}},
    {0, "RIFF", {"a WebP picture", kForCaptions}, "WEBPVP8"},
    {0, "GIF8", {"a GIF picture", kCheck}, "\0"sv},
    {0, "II*\0"sv, {"a TIFF picture", kCheck}},
    {0, "MM\0*"sv, {"a TIFF picture", kCheck}},
    {0, "RIFF", {"a sound or a film", kCheck}, "\0"sv},
    {4, "ftyp", {"a picture, a sound or a film", kCheck}, "\0"sv},
    {4, "\0\0\0\0{\"__metadata__\":{\"checksum\""sv, {"a model or checkpoint of Regard's", kCheck}},
    {4, "\0\0\0\0{\""sv, {"a safetensors file", kCheck}},
    {2, "\n\x05<unk>\x15", {"a SentencePiece model", kCheck}},
    {0, "\x93NUMPY", {"a NumPy array", kCheck}},
    {0, "\177ELF", {"a program", kCheck}},
    {0, "\x80\x04\x95", {"a Python pickle", kExport}},
    {0, "\x80\x05\x95", {"a Python pickle", kExport}},
    {0, "PAR1\x15", {"a Parquet table", kExport}},
    {0, "ARROW1\0"sv, {"an Arrow table", kExport}},
    {0, "\xFF\xFF\xFF\xFF", {"an Arrow table", kExport}},
    {0, "SQLite format 3\0"sv, {"an SQLite database", kExport}},
    {0,
     "\xDE\x12\x04\x95",
     {"a compiled gettext catalogue",
      "with a name that ends in .mo, give it to --train, --memory or --glossary"}},
    {257, "ustar", {"a tar archive", kUnpack}, "\0"sv},
    {0, "7z\xBC\xAF", {"a 7-Zip archive", kUnpack}},
    {0, "Rar!\x1A", {"a RAR archive", kUnpack}},
    {0, "\x04\x22\x4D\x18", {"LZ4 data", kUnpack}},
});

// Many kinds share a container. The name of a part tells them apart, or else the file's own.
struct ContainedKind {
  std::string_view part, extension;
  FileKind kind;
};

constexpr auto kZipKinds = std::to_array<ContainedKind>({
    {"word/document",
     ".docx",
     {"a Word document",
      "to translate it, add --document; otherwise save its text as plain text, or its table as CSV "
      "UTF-8"}},
    {"ppt/slide", ".pptx", {"a PowerPoint presentation", kSaveText}},
    {"xl/workbook.bin", ".xlsb", {"a binary Excel workbook", kSaveSheet}},
    {"xl/work", ".xlsx", {"an Excel workbook", kAsTable, true}},
    {"opendocument.spreadsheet", ".ods", {"an OpenDocument workbook", kAsTable, true}},
    {"opendocument.text", ".odt", {"an OpenDocument text", kSaveText}},
    {"opendocument.presentation", ".odp", {"an OpenDocument presentation", kSaveText}},
    {"application/epub", ".epub", {"an EPUB book", kSaveText}},
    {"Index/Tables", ".numbers", {"a Numbers workbook", kSaveSheet}},
    {"collection.anki2", ".apkg", {"an Anki deck", "export its notes as plain text"}},
    {"/data.pkl", ".pt", {"a PyTorch model", kCheck}},
});

constexpr auto kOldOfficeKinds = std::to_array<ContainedKind>({
    {"E\0n\0c\0r\0y\0p\0t\0"sv, ".xlsx", {"an Office file with a password", "save it without one"}},
    {"W\0o\0r\0d\0D\0o\0c\0"sv, ".doc", {"a Word document", kSaveText}},
    {"W\0o\0r\0k\0b\0o\0o\0k\0"sv,
     ".xls",
     {"an Excel workbook in the old .xls format", kSaveSheet}},
    {"P\0o\0w\0e\0r\0P\0"sv, ".ppt", {"a PowerPoint presentation", kSaveText}},
});

std::optional<FileKind> contained_kind(std::span<const ContainedKind> kinds, std::string_view path,
                                       std::string_view bytes) {
  auto found = std::ranges::find_if(
      kinds, [&](const ContainedKind& kind) { return bytes.find(kind.part) != bytes.npos; });
  if (found == kinds.end()) {
    found = std::ranges::find(kinds, extension_of(path), &ContainedKind::extension);
  }
  return found == kinds.end() ? std::nullopt : std::optional(found->kind);
}

}  // namespace

std::string extension_of(std::string_view path) {
  std::filesystem::path name = ascii_lower(path);
  constexpr std::array kCompressed{".gz", ".bz2", ".xz", ".zst"};
  if (std::ranges::count(kCompressed, name.extension().string()) > 0) name = name.stem();
  return name.extension().string();
}

bool is_named_for_gzip(std::string_view path) {
  const std::string ending = std::filesystem::path(ascii_lower(path)).extension().string();
  constexpr std::array kOthers{".bz2", ".xz", ".zst", ".zip"};
  if (std::ranges::count(kOthers, ending) > 0)
    refuse("{} cannot be written as {}; end its name in .gz, or leave that ending out", path,
           ending);
  return ending == ".gz";
}

std::vector<std::string> files_in(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored)) {
      files.push_back(entry->path().string());
    }
  }
  if (error) refuse("cannot read all of the folder {}: {}", path, error.message());
  std::ranges::sort(files);
  return files;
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

Compression compression_of(std::string_view first_bytes) {
  constexpr auto kMagic = std::to_array<std::pair<std::string_view, Compression>>({
      {"\x1F\x8B", Compression::gzip},
      {"BZh91AY&SY", Compression::bzip2},
      {"BZh9\x17rE8P", Compression::bzip2},  // of nothing
      {"\3757zXZ\0"sv, Compression::xz},
      {"\x28\xB5\x2F\xFD", Compression::zstd},
      {"P*M\x18", Compression::zstd},  // as pzstd starts
  });
  std::string start(first_bytes.substr(0, 10));
  if (start.size() > 3 && start.starts_with("BZh") && start[3] != '\n')
    start[3] = '9';  // the level
  for (const auto& [magic, compression] : kMagic) {
    if (start.starts_with(magic)) return compression;
    if (magic.starts_with(start)) return Compression::undecided;
  }
  return Compression::none;
}

std::string_view name_of(Compression compression) {
  constexpr std::array kNames{"", "plain", "gzip", "bzip2", "xz", "zstd"};
  return kNames.at(static_cast<size_t>(compression));
}

bool starts_like_zip(std::string_view first_bytes) { return first_bytes.starts_with("PK\x03\x04"); }

std::optional<FileKind> binary_kind(std::string_view path, std::string_view first_bytes) {
  if (starts_like_zip(first_bytes)) {
    return contained_kind(kZipKinds, path, first_bytes)
        .value_or(FileKind{"a zip archive", kUnpack});
  }
  if (first_bytes.starts_with("\xD0\xCF\x11\xE0")) {
    return contained_kind(kOldOfficeKinds, path, first_bytes)
        .value_or(FileKind{"a workbook or document of an old Office", kSaveText});
  }
  for (const auto& [offset, bytes, kind, also] : kSignatures) {
    if (first_bytes.size() > offset && first_bytes.substr(offset).starts_with(bytes) &&
        first_bytes.find(also) != first_bytes.npos) {
      return kind;
    }
  }
  return std::nullopt;
}

}  // namespace regard
