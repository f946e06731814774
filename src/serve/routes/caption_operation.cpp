#include "serve/routes/search_request.h"

namespace regard::serve {
namespace {

Plan plan_caption(const Order& order) {
  const ServedModel& served = model_for(order, true);
  const SearchRequest search(order, served);
  Plan plan{.kind = kind_of("caption", served, search.options())};
  plan.items.push_back({std::string(order.fields.text("image"))});
  plan.run = [&served, options = search.options()](std::span<const Item> items) {
    // Nothing that the client wrote becomes a name.
    std::vector<Picture> pictures;
    for (const Item& item : items) pictures.push_back({"image", item.source});
    return as_answers(served.model.caption(pictures, options));
  };
  plan.present = [search](std::span<const Answer> answers) {
    const SearchRequest::Shown shown =
        search.show(answers, [](auto outputs) { return outputs.front(); });
    return search.members("caption", false, {&shown, 1});
  };
  return plan;
}

}  // namespace

Operation caption_operation(const RequestLimits& limits) {
  const FieldRule image{"image", FieldRule::Type::picture, FieldRule::Role::required,
                        "A JPEG, PNG or WebP picture. It may be the whole body instead"};
  return {"/caption", true, with_common_rules(with_search_rules({image}, limits), true),
          plan_caption};
}

}  // namespace regard::serve
