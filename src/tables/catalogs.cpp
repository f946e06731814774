#include "tables/catalogs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/wording.h"
#include "formats/catalog_pairs.h"
#include "formats/formats.h"
#include "io/file_kinds.h"
#include "tables/layout.h"
#include "tables/names.h"

namespace regard {
namespace {

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

// As in de/LC_MESSAGES/app.mo and po/de.po.
std::string language_in(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.parent_path();
  if (folder.filename() == "LC_MESSAGES") return folder.parent_path().filename().string();
  return is_language_tag(path.stem().string()) && is_known_language(path.stem().string())
             ? path.stem().string()
             : "";
}

CatalogPairs read_tmx_pairs(const std::string& path, TableOptions options) {
  options.skips_drafts = true;
  CatalogPairs catalog{"TMX"};
  const std::unique_ptr<PairReader> reader = open_pairs({path}, options, ReadMode::whole);
  int64_t unit = 1;
  for (TextPair pair; reader->next(pair); ++unit) {
    if (pair.kind == RowKind::data) {
      catalog.pairs.push_back({pair.source, pair.target, unit});
    } else {
      ++catalog.untranslated;
    }
  }
  catalog.source_language = reader->column_names().source;
  catalog.target_language = reader->column_names().target;
  return catalog;
}

CatalogPairs read_catalog(const std::string& path, const TableOptions& options) {
  if (format_by_extension(path) == TableFormat::tmx) return read_tmx_pairs(path, options);
  CatalogPairs catalog = read_catalog_pairs(
      LineReader(path, options.text).read_all(LineReader::As::bytes, kMostDocumentBytes), path,
      options.text.stated_encoding());
  if (catalog.target_language.empty()) catalog.target_language = language_in(path);
  // By gettext's convention.
  if (catalog.source_language.empty() && catalog.format != "XLIFF" &&
      primary_language(catalog.target_language) != "en")
    catalog.source_language = "en";
  const auto fits = [](const std::string& one, const std::string& other) {
    return language_fit(one, other) >= LanguageFit::general;
  };
  const bool is_reversed = (fits(catalog.target_language, options.source_language) ||
                            fits(catalog.source_language, options.target_language)) &&
                           !fits(catalog.target_language, options.target_language) &&
                           !fits(catalog.source_language, options.source_language);
  if (!is_reversed) return catalog;
  std::swap(catalog.source_language, catalog.target_language);
  for (CatalogPairs::Pair& pair : catalog.pairs) std::swap(pair.source, pair.target);
  return catalog;
}

class CatalogReader final : public PairReader {
 public:
  CatalogReader(const std::vector<std::string>& paths, const TableOptions& options)
      : name_(paths.size() == 1 ? paths[0]
                                : fmt::format("{} and {} more", paths[0], paths.size() - 1)),
        wanted_{options.source_language, options.target_language} {
    if (options.names_columns())
      refuse("{} has no columns to choose; give --source-language and --target-language instead",
             name_);
    for (const std::string& path : paths) {
      for (const std::string& file : files_in(path)) {
        if (!is_named_like_catalog(file) && format_by_extension(file) != TableFormat::tmx) continue;
        try {
          take(file, read_catalog(file, options), paths.size() == 1 && file == path);
        } catch (const MissingLanguage&) {
          ++others_;
        }
      }
    }
  }

  bool next(TextPair& pair) override {
    for (; file_ < files_.size() && next_ == files_[file_].catalog.pairs.size(); next_ = 0) ++file_;
    if (file_ == files_.size()) return false;
    const CatalogPairs::Pair& found = files_[file_].catalog.pairs[next_++];
    pair = {found.source, found.target};
    return true;
  }

  bool ready() override { return true; }
  std::string where() const override {
    if (file_ == files_.size() || next_ == 0) return name_;
    return fmt::format("{}, entry {}", files_[file_].path,
                       files_[file_].catalog.pairs[next_ - 1].entry);
  }
  ColumnNames languages() const override { return languages_; }
  std::vector<std::string> warnings() const override { return warnings_; }

  std::string why_empty() const override {
    if (!files_.empty() || untranslated_ + unreviewed_ > 0)
      return fmt::format("{} has no finished translation{}", name_, skipped());
    return fmt::format("{} has no PO, MO, XLIFF or TMX file{}", name_,
                       others_ > 0 ? " in those languages" : "");
  }

  std::string note() const override {
    if (files_.empty()) return why_empty();
    size_t pairs = 0;
    for (const File& file : files_) pairs += file.catalog.pairs.size();
    const CatalogPairs& first = files_[0].catalog;
    return fmt::format("{}: {}{}; {}, the first {} -> {}{}", name_,
                       files_.size() > 1 ? counted(files_.size(), "file") : first.format,
                       languages_.target.empty() ? "" : ", into " + excerpt(languages_.target),
                       counted(pairs, "pair"), excerpt(first.pairs[0].source),
                       excerpt(first.pairs[0].target), skipped());
  }

 private:
  struct File {
    std::string path;
    CatalogPairs catalog;
  };

  // Of pt and pt_BR, only the one that fits better is kept.
  void take(const std::string& path, CatalogPairs catalog, bool is_alone) {
    const auto fit_of = [](const std::string& found, const std::string& wanted) {
      return found.empty() || wanted.empty() ? LanguageFit::same : language_fit(found, wanted);
    };
    const LanguageFit source_fit = fit_of(catalog.source_language, wanted_.source),
                      target_fit = fit_of(catalog.target_language, wanted_.target);
    // In gettext's, the source language is only a guess, unless it was turned round.
    const bool is_misfit = catalog.format == "XLIFF" && source_fit < LanguageFit::general;
    const LanguageFit fit = is_misfit || wanted_.target.empty() ||
                                    fit_of(catalog.target_language, "en") >= LanguageFit::general
                                ? std::min(source_fit, target_fit)
                                : target_fit;
    if (is_alone && fit < LanguageFit::general) {
      warnings_.push_back(fmt::format("{} goes from {} to {}, which are not the model's languages",
                                      path, excerpt(catalog.source_language),
                                      excerpt(catalog.target_language)));
    } else if (fit < best_) {
      ++others_;
      return;
    }
    untranslated_ += catalog.untranslated;
    unreviewed_ += catalog.unreviewed;
    if (catalog.pairs.empty()) return;
    if (fit > best_ && !catalog.target_language.empty()) {
      others_ += std::erase_if(
          files_, [](const File& file) { return !file.catalog.target_language.empty(); });
      best_ = fit;
      languages_ = {};
    }
    if (fit_of(catalog.target_language, languages_.target) < LanguageFit::general &&
        wanted_.target.empty()) {
      refuse("{} has more than one language, such as {} and {}; choose one with --target-language",
             name_, excerpt(languages_.target), excerpt(catalog.target_language));
    }
    if (languages_.target.empty()) languages_ = {catalog.source_language, catalog.target_language};
    files_.push_back({path, std::move(catalog)});
  }

  std::string skipped() const {
    std::vector<std::string> parts;
    if (untranslated_ > 0) parts.push_back(counted(untranslated_, "untranslated message"));
    if (unreviewed_ > 0) parts.push_back(counted(unreviewed_, "fuzzy or unreviewed message"));
    if (others_ > 0) parts.push_back(counted(others_, "file") + " in other languages");
    return parts.empty() ? "" : fmt::format("; skipped {}", fmt::join(parts, ", "));
  }

  std::string name_;
  ColumnNames wanted_, languages_;
  LanguageFit best_ = LanguageFit::general;
  std::vector<File> files_;
  std::vector<std::string> warnings_;
  size_t untranslated_ = 0, unreviewed_ = 0, others_ = 0;
  size_t file_ = 0, next_ = 0;
};

}  // namespace

bool are_catalogs(const std::vector<std::string>& paths) {
  return !paths.empty() && std::ranges::all_of(paths, [](const std::string& path) {
    return is_named_like_catalog(path) || is_folder(path);
  });
}

std::unique_ptr<PairReader> open_catalogs(const std::vector<std::string>& paths,
                                          const TableOptions& options) {
  return std::make_unique<CatalogReader>(paths, options);
}

}  // namespace regard
