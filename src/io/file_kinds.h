#pragma once

#include <string>
#include <string_view>

// What a file's name and first bytes say about it.
namespace regard {

// In lower case and without a last .gz: ".csv" for "Pairs.CSV.gz". Empty if there is none.
std::string extension_of(std::string_view path);

// JPEG, PNG or WebP.
bool is_named_like_picture(std::string_view path);

bool is_named_like_workbook(std::string_view path);
// Whether these are the first bytes of a zip archive, as .xlsx and .ods are, or of an .xls file.
bool starts_like_workbook(std::string_view bytes);

constexpr std::string_view kHowToSaveWorkbook =
    "open it in your spreadsheet, choose File > Save As > CSV UTF-8, and give that file";

}  // namespace regard
