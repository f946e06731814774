#include "tables/rows/json_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {
namespace {

constexpr size_t kMostJsonKeys = 1000;
constexpr size_t kLongestJsonKey = 1000;  // in bytes, with those of the objects around it
constexpr size_t kDeepestJson = 16;

// Lays one record out as a row. It works from the parser's events, since they alone give a number
// as it was written.
class RecordFlattener final : public nlohmann::json::json_sax_t {
 public:
  RecordFlattener(std::vector<std::string>& keys, RawRow& row) : keys_(keys), row_(row) {}

  // Why parsing stopped.
  const std::string& fault() const { return fault_; }

  bool null() override { return value(""); }
  bool boolean(bool truth) override { return value(truth ? "true" : "false"); }
  bool number_integer(number_integer_t number) override { return value(fmt::to_string(number)); }
  bool number_unsigned(number_unsigned_t number) override { return value(fmt::to_string(number)); }
  bool number_float(number_float_t /*number*/, const string_t& text) override {
    return value(text);
  }
  bool string(string_t& text) override { return value(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_object(size_t /*size*/) override {
    path_.emplace_back();
    return path_.size() <= kDeepestJson ||
           stop(fmt::format("objects are nested more than {} deep; flatten them", kDeepestJson));
  }
  bool key(string_t& name) override {
    path_.back() = name;
    return true;
  }
  bool end_object() override {
    path_.pop_back();
    return true;
  }

  // Whatever lies inside the outermost list goes into that list's cell.
  bool start_array(size_t /*size*/) override {
    if (open_lists_ == 0) {
      if (!value("")) return false;
      row_.lists.push_back(column_);
    }
    ++open_lists_;
    return true;
  }
  bool end_array() override {
    --open_lists_;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return stop(fmt::format("the line is not valid JSON at byte {}; {}", position, kOneEach));
  }

 private:
  static constexpr std::string_view kOneEach =
      "give one whole object a line (jq -c '.[]' makes that of a JSON list)";

  bool stop(std::string fault) {
    fault_ = std::move(fault);
    return false;
  }

  bool value(const std::string& text) {
    if (path_.empty()) return stop(fmt::format("the line is not a JSON object; {}", kOneEach));
    if (open_lists_ > 0) {
      std::string& cell = row_.cells[column_];
      cell += (cell.empty() ? "" : ";") + text;
      return true;
    }
    const std::string name = fmt::format("{}", fmt::join(path_, "."));
    if (name.size() > kLongestJsonKey) {
      return stop(fmt::format("a key is longer than {} bytes; shorten it", kLongestJsonKey));
    }
    column_ = std::ranges::find(keys_, name) - keys_.begin();
    if (column_ == kMostJsonKeys || ++values_ > kMostJsonKeys) {
      return stop(fmt::format("the records have more than {} keys; keep the ones that are needed",
                              kMostJsonKeys));
    }
    if (column_ == keys_.size()) keys_.push_back(name);
    row_.cells.resize(keys_.size());
    if (!row_.cells[column_].empty()) {
      return stop(fmt::format("the key \"{}\" is there twice; keep one", name));
    }
    row_.cells[column_] = text;
    return true;
  }

  std::vector<std::string>& keys_;
  RawRow& row_;
  std::vector<std::string> path_;
  size_t open_lists_ = 0;
  size_t column_ = 0;
  size_t values_ = 0;
  std::string fault_;
};

// The fullest record sets the columns' order, so that a gap in the first does not change it.
std::vector<std::string> keys_of_fullest(const FirstRows& lines) {
  std::vector<std::string> most;
  for (const RawRow& line : lines) {
    std::vector<std::string> keys;
    RawRow unused;
    RecordFlattener flattener(keys, unused);
    if (line.was_cut || !nlohmann::json::sax_parse(line.cells.front(), &flattener)) continue;
    if (keys.size() > most.size()) most = std::move(keys);
  }
  return most;
}

class JsonRows final : public RowSource {
 public:
  JsonRows(Lookahead& lines, std::string file)
      : lines_(lines), file_(std::move(file)), keys_(keys_of_fullest(lines.sample())) {}

  bool next(RawRow& row) override {
    if (!lines_.next(row)) return false;
    if (row.was_cut) return true;
    const std::string& line = row.record = std::move(row.cells.front());
    row.cells.assign(keys_.size(), "");
    RecordFlattener flattener(keys_, row);
    if (!is_blank(line) && !nlohmann::json::sax_parse(line, &flattener)) {
      refuse("{}, line {}: {}", file_, row.number, flattener.fault());
    }
    return true;
  }

  bool ready() override { return lines_.ready(); }
  std::vector<std::string> keys() const override { return keys_; }

 private:
  RowSource& lines_;
  std::string file_;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<RowSource> json_rows(Lookahead& lines, std::string file) {
  return std::make_unique<JsonRows>(lines, std::move(file));
}

bool is_json_object(std::string_view line) {
  const size_t start = line.find_first_not_of(" \t");
  return start != line.npos && line[start] == '{' && line.find(':') != line.npos &&
         nlohmann::json::accept(line);
}

std::string json_line(std::span<const std::string> keys, std::span<const std::string> cells) {
  std::vector<std::string> members;
  members.reserve(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    members.push_back(nlohmann::json(keys[i]).dump() + ": " + nlohmann::json(cells[i]).dump());
  }
  return fmt::format("{{{}}}\n", fmt::join(members, ", "));
}

}  // namespace regard
