#include "documents/lines.h"
#include "serve/routes/search_request.h"
#include "vision/pictures.h"

namespace regard::serve {
namespace {

Plan plan_caption(const Call& call) {
  const ServedModel& served = model_for(call, true);
  const SearchRequest search(call, served);
  Plan plan{.kind = search.kind()};
  plan.items.push_back({std::string(call.fields.text("image"))});
  plan.run = [&served, settings = search.settings()](std::span<const Item> items) {
    // Nothing that the client wrote becomes a name.
    std::vector<Picture> pictures;
    for (const Item& item : items) pictures.push_back({"image", item.source});
    return as_outcomes(caption_pictures(served.session, pictures, settings));
  };
  plan.present = [search](std::span<const Outcome> answers) {
    return search.present("caption", false, std::array{read_as_lines("")}, answers);
  };
  return plan;
}

}  // namespace

Operation caption_operation(const RequestLimits& limits) {
  const FieldRule image{"image", FieldRule::Type::picture, FieldRule::Role::required,
                        "A JPEG, PNG or WebP picture. It may be the whole body instead"};
  return {"/caption", true, with_search_rules({image}, limits, SearchUse::caption), plan_caption};
}

}  // namespace regard::serve
