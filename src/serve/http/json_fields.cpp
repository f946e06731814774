#include "serve/http/bodies.h"

#include <nlohmann/json.hpp>

#include "base/fail.h"

namespace regard::serve {
namespace {

class MemberReader final : public nlohmann::json::json_sax_t {
  using Kind = Fields::Field::Kind;

 public:
  MemberReader(std::map<std::string, Fields::Field>& fields, const std::function<void()>& count)
      : fields_(fields), count_(count) {}

  bool null() override { return depth_ == 1 || add(Kind::other, ""); }
  bool boolean(bool value) override { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(number_integer_t n) override { return add(Kind::number, std::to_string(n)); }
  bool number_unsigned(number_unsigned_t n) override {
    return add(Kind::number, std::to_string(n));
  }
  bool number_float(number_float_t n, const string_t& /*text*/) override {
    return add(Kind::number, fmt::format("{}", n + 0.0));  // so 3.0 is a count, and -0.0 too
  }
  bool string(string_t& text) override { return add(Kind::text, std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return add(Kind::other, ""); }

  bool start_object(size_t /*size*/) override {
    if (depth_ > 0) add(Kind::other, "");
    ++depth_;
    return true;
  }
  bool start_array(size_t /*size*/) override {
    if (depth_ == 1) {
      fields_[name_] = {.kind = Kind::text, .is_list = true};
    } else {
      add(Kind::other, "");
    }
    ++depth_;
    return true;
  }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool key(string_t& name) override {
    if (depth_ > 1) return true;
    count_();
    name_ = std::move(name);
    return true;
  }

  bool parse_error(size_t byte, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    refuse("the body is not JSON in UTF-8, from byte {} on; send such as {{\"q\": \"text\"}}",
           byte);
  }

 private:
  bool add(Kind kind, std::string value) {
    if (depth_ == 0) refuse("the JSON must be an object, such as {{\"q\": \"text\"}}");
    Fields::Field& field = fields_[name_];
    if (depth_ == 1) {
      field = {.kind = kind};
    } else if (kind != Kind::text) {
      field.kind = Kind::other;  // the only lists are of texts
    }
    if (field.kind == Kind::other) return true;
    count_();
    field.values.push_back(std::move(value));
    return true;
  }

  std::map<std::string, Fields::Field>& fields_;
  const std::function<void()>& count_;
  std::string name_;
  int depth_ = 0;
};

}  // namespace

void read_json(std::string_view text, std::map<std::string, Fields::Field>& fields,
               const std::function<void()>& count) {
  MemberReader reader(fields, count);
  nlohmann::json::sax_parse(text, &reader);
}

}  // namespace regard::serve
