#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/text_parts.h"
#include "formats/readers.h"

namespace regard {
namespace {

// Lets the parser's callbacks know how far it has read.
struct TracedBytes {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char& operator*() const { return *at; }
  TracedBytes& operator++() {
    *reached = ++at;
    return *this;
  }
  bool operator==(const TracedBytes& other) const { return at == other.at; }

  const char* at;
  const char** reached;
};

// Finds the values that are messages. Keys that start with @ or $ describe them, and so does all
// but the message in a browser extension's or FormatJS's {"name": {"message": …, "description":
// …}}.
class MessageFinder final : public nlohmann::json::json_sax_t {
 public:
  explicit MessageFinder(Patchwork& file) : file_(file) {}

  void run() && {
    const std::string_view text = file_.text();
    reached_ = text.data();
    nlohmann::json::sax_parse(TracedBytes{reached_, &reached_},
                              TracedBytes{text.data() + text.size(), &reached_}, this,
                              nlohmann::json::input_format_t::json, true, true);
    const bool is_described = has_only_entries_ && entries_ == messages_;
    for (const Value& value : values_) {
      if (!is_described || value.is_message) add(value);
    }
  }

  bool null() override { return other(); }
  bool boolean(bool /*value*/) override { return other(); }
  bool number_integer(number_integer_t /*value*/) override { return other(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return other(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return other(); }
  bool binary(binary_t& /*bytes*/) override { return other(); }

  bool string(string_t& text) override {
    constexpr size_t kMostValues = 1'000'000;
    const bool is_message = keys_.size() == 2 && is_listed(" message defaultMessage ", keys_[1]);
    messages_ += is_message ? 1 : 0;
    if (described_from_ > 0 || !has_letters(text)) return other();
    // Its opening quote is the last that has no backslash before it.
    const char* start = reached_ - 2;
    while (*start != '"' || (start > file_.text().data() && start[-1] == '\\')) --start;
    file_.reach({start, reached_});
    if (values_.size() == kMostValues)
      refuse("the file has more than {} texts; split it", kMostValues);
    values_.push_back({{start, reached_}, std::move(text), is_message});
    return other();
  }

  bool start_object(size_t /*size*/) override {
    entries_ += keys_.size() == 1 ? 1 : 0;
    return enter();
  }
  bool start_array(size_t /*size*/) override { return other() && enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    if (described_from_ == keys_.size()) described_from_ = 0;
    if (described_from_ == 0 && (name.starts_with('@') || name.starts_with('$')))
      described_from_ = keys_.size();
    if (keys_.size() == 2 && !is_listed(" message defaultMessage description placeholders ", name))
      has_only_entries_ = false;
    keys_.back() = std::move(name);
    return true;
  }

  bool parse_error(size_t byte, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    file_.reach(file_.text().substr(std::min(byte - 1, file_.text().size())));
    refuse("the JSON is broken here; look for a missing quote or bracket, or a comma too many");
  }

 private:
  struct Value {
    std::string_view raw;
    std::string text;
    bool is_message = false;
  };

  bool other() {
    has_only_entries_ = has_only_entries_ && (keys_.size() > 1 || described_from_ > 0);
    return true;
  }
  bool enter() {
    file_.reach({reached_, reached_});
    if (keys_.size() == kDeepestNesting)
      refuse("the JSON is nested more than {} deep; simplify it", kDeepestNesting);
    keys_.emplace_back();
    return true;
  }
  bool leave() {
    if (described_from_ == keys_.size()) described_from_ = 0;
    keys_.pop_back();
    return true;
  }

  void add(const Value& value) {
    file_.reach(value.raw);
    const int passage = file_.add(read_message(file_.keep(value.text)));
    if (passage < 0) return;
    file_.replace(value.raw, [passage, raw = value.raw](const Patchwork::Writer& out) {
      return out.is_changed(passage) ? nlohmann::json(out.joined(out.pieces(passage))).dump()
                                     : std::string(raw);
    });
  }

  Patchwork& file_;
  const char* reached_ = nullptr;
  std::vector<std::string> keys_;  // of the value, from the outside in
  size_t described_from_ = 0;      // the depth of a key that starts with @, if it is under one
  std::vector<Value> values_;
  bool has_only_entries_ = true;
  size_t entries_ = 0, messages_ = 0;
};

}  // namespace

void read_json_messages(Patchwork& file) { MessageFinder(file).run(); }

}  // namespace regard
