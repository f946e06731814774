#include "formats/encodings.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <optional>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/wording.h"
#include "io/file_kinds.h"

namespace regard {
namespace {

// The name in `charset=NAME` or `encoding="NAME"`, where the format has such a thing.
std::string_view declared_encoding(std::string_view text, DocumentFormat format) {
  constexpr size_t kHeadBytes = 16384;
  const std::string head =
      ascii_lower(text.substr(0, format == DocumentFormat::po ? text.size() : kHeadBytes));
  const auto after = [&](std::string_view opening, std::string_view key, std::string_view closing) {
    for (size_t start = 0, end = 0; (start = head.find(opening, end)) != head.npos;) {
      end = head.find(closing, start);
      const size_t found = std::string_view(head).substr(start, end - start).find(key);
      if (found == head.npos) continue;
      const size_t first =
          std::min(head.find_first_not_of("= \"'", start + found + key.size()), head.size());
      return text.substr(
          first, std::min(head.find_first_of(" \"'\\/;>?\r\n", first), head.size()) - first);
    }
    return std::string_view();
  };
  if (format == DocumentFormat::po) return after("content-type:", "charset=", "\n");
  const bool is_xml = format == DocumentFormat::xliff || format == DocumentFormat::tmx;
  if (!is_xml && format != DocumentFormat::html) return {};
  const std::string_view name = head.starts_with("<?xml") ? after("<?xml", "encoding", ">") : "";
  return is_xml || !name.empty() ? name : after("<meta", "charset=", ">");
}

// It stops at what it cannot convert. Null if the name is not known.
icu::LocalUConverterPointer open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(name.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  ucnv_setFromUCallBack(converter.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
  return converter;
}

std::optional<std::string> encoded_as(const std::string& name, std::string_view text) {
  const icu::LocalUConverterPointer converter = open_converter(name);
  const icu::UnicodeString wide = icu::UnicodeString::fromUTF8(text);
  std::string bytes(UCNV_GET_MAX_BYTES_FOR_STRING(size_t{1} * wide.length(),
                                                  ucnv_getMaxCharSize(converter.getAlias())),
                    '\0');
  UErrorCode status = U_ZERO_ERROR;
  const int32_t size =
      wide.extract(bytes.data(), static_cast<int32_t>(bytes.size()), converter.getAlias(), status);
  return U_SUCCESS(status) ? std::optional(bytes.substr(0, size)) : std::nullopt;
}

}  // namespace

FileEncoding::FileEncoding(std::string_view bytes, const DocumentOptions& options)
    : format_(options.format),
      file_(options.name),
      name_(options.encoding),
      flag_(options.encoding_flag),
      is_fragment_(options.is_fragment) {
  if (bytes.size() > kMostDocumentBytes)
    refuse("{} is longer than {} MiB; split it", file_, kMostDocumentBytes >> 20);
  constexpr size_t kTellingBytes = 65536;
  if (const auto kind =
          is_fragment_ ? std::nullopt : binary_kind(file_, bytes.substr(0, kTellingBytes)))
    refuse("{}: this is {}, not plain text; {}", file_, kind->name, kind->way_out);
  UErrorCode status = U_ZERO_ERROR;
  int32_t size = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()), &size, &status);
  // ICU also knows marks for UTF-7 and the like, which ordinary text may begin with.
  if (marked != nullptr && bytes.find_first_of(std::string_view("\xEF\xFE\xFF\0", 4)) == 0) {
    name_ = marked;
    mark_ = bytes.substr(0, size);
    return;
  }
  const std::string declared = is_fragment_ ? "" : ascii_lower(declared_encoding(bytes, format_));
  is_declared_ = !declared.empty();
  if (is_fragment_ || name_.empty()) {
    // What could be read as ASCII is not UTF-16. Browsers take Latin-1 for Windows's form of it.
    const bool is_open = !is_declared_ || declared == "charset" || declared.starts_with("utf");
    const bool is_western =
        format_ == DocumentFormat::html && (declared == "iso-8859-1" || declared == "us-ascii");
    name_ = is_open ? "utf-8" : is_western ? "windows-1252" : declared;
    is_declared_ = is_declared_ && (!is_open || declared == "charset");
  }
  if (open_converter(name_).isNull())
    refuse("{}: the encoding {} is not known; give {} one such as utf-8 or windows-1252", file_,
           excerpt(name_), flag_);
}

std::string FileEncoding::decode(std::string_view bytes) const {
  bytes.remove_prefix(mark_.size());
  const icu::LocalUConverterPointer converter = open_converter(name_);
  std::u16string units(2 * bytes.size() + 1, u'\0');
  UErrorCode status = U_ZERO_ERROR;
  char16_t* filled = units.data();
  const char* next = bytes.data();
  ucnv_toUnicode(converter.getAlias(), &filled, units.data() + units.size(), &next,
                 next + bytes.size(), nullptr, 1, &status);
  std::string text;
  icu::UnicodeString(0, units.data(), static_cast<int32_t>(filled - units.data()))
      .toUTF8String(text);
  const size_t zero = is_fragment_ ? text.npos : text.find('\0');
  if (U_SUCCESS(status) && zero == text.npos) return text;
  refuse("{}, line {}: the text {}; name its encoding with {}, such as windows-1252 or utf-16",
         file_, 1 + std::ranges::count(std::string_view(text).substr(0, zero), '\n'),
         zero != text.npos ? "has a zero byte" : "is not valid " + name_, flag_);
}

Document FileEncoding::encoded(Document document) const {
  document.rebuild =
      [*this, rebuild = std::move(document.rebuild)](std::span<const std::string> translations) {
        return encode(rebuild(translations));
      };
  return document;
}

std::string FileEncoding::encode(std::string text) const {
  if (!mark_.empty()) return mark_ + encoded_as(name_, text).value_or(text);
  // A page's server may be what names its encoding, and only a byte-order mark beats that.
  if (!is_declared_ && format_ == DocumentFormat::html && !is_fragment_)
    return encoded_as(name_, text).value_or("\uFEFF" + text);
  if (!is_declared_) return text;
  const std::string_view declared = declared_encoding(text, format_);
  // A template declares no real encoding, and a user may know better than the file.
  const bool is_true = ucnv_compareNames(std::string(declared).c_str(), name_.c_str()) == 0 ||
                       (format_ == DocumentFormat::html && name_ == "windows-1252" &&
                        !ascii_lower(declared).starts_with("utf"));
  if (auto bytes = encoded_as(is_true ? name_ : "us-ascii", text)) return *std::move(bytes);
  return declared.empty() ? text
                          : text.replace(declared.data() - text.data(), declared.size(), "UTF-8");
}

}  // namespace regard
