// regard._native: the public C++ interface, with the GIL released. The Python package shapes it.

#include <nanobind/nanobind.h>

#include <algorithm>
#include "conversions.h"
#include "gil.h"
#include "python_listener.h"
#include "regard/regard.h"

namespace regard::python {
namespace {

void set_python_error(const char* kind, const Error& error) {
  const nb::object type = nb::module_::import_("regard._errors").attr(kind);
  PyErr_SetObject(type.ptr(), to_python(error.what()).ptr());
}

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_python_error("InputError", error);
  } catch (const Error& error) {
    set_python_error("Error", error);
  }
}

std::string as_keyword(std::string_view name) {
  std::string keyword(name);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

constexpr Wording kWording{as_keyword, "give them as features, or as the third item of a pair"};

Model load(const nb::bytes& file, const nb::bytes& name, const nb::list& flags) {
  const std::string_view bytes = view_of(file);
  const std::string called = string_of(name);
  const Options machine = options_of(flags);
  return without_gil(
      [&] { return Model::from_bytes(bytes, machine, called).with_wording(kWording); });
}

Model ensemble(const nb::list& models) {
  const auto members = vector_of(models, [](nb::handle model) { return nb::cast<Model>(model); });
  return without_gil([&] { return Model::ensemble(members); });
}

// Gives `job` the items, each as `convert` reads it, and the options.
template <class Convert, class Job>
nb::object answer(const nb::list& items, const Convert& convert, const nb::list& flags,
                  const Job& job) {
  const auto converted = vector_of(items, convert);
  const Options options = options_of(flags);
  return to_python(without_gil([&] { return job(converted, options); }));
}

nb::object translate(const Model& model, const nb::list& sources, const nb::list& flags) {
  return answer(sources, string_of, flags,
                [&](const auto&... asked) { return model.translate(asked...); });
}

nb::object translate_file(const Model& model, const nb::bytes& input, const nb::bytes& output,
                          const nb::list& flags) {
  const Options options = options_of(flags);
  const std::string from(view_of(input)), to(view_of(output));
  return to_python(without_gil([&] { return model.translate_file(from, to, options); }));
}

nb::object caption(const Model& model, const nb::list& pictures, const nb::list& flags) {
  return answer(pictures, picture_of, flags,
                [&](const auto&... asked) { return model.caption(asked...); });
}

nb::object score(const Model& model, const nb::list& pairs, const nb::list& flags) {
  return answer(pairs, pair_of, flags, [&](const auto&... asked) { return model.score(asked...); });
}

nb::object align(const Model& model, const nb::list& pairs, const nb::list& flags,
                 const Model* reverse) {
  return answer(pairs, pair_of, flags,
                [&](const auto&... asked) { return model.align(asked..., reverse); });
}

nb::object learn_links(nb::handle pairs, nb::handle train, const nb::list& flags, nb::handle note,
                       nb::handle warn, nb::handle progress) {
  const auto answered = vector_of(pairs, pair_of), learnt_from = vector_of(train, pair_of);
  const Options options = options_of(flags);
  std::vector<Alignment> alignments;
  PythonListener(note, warn, progress).run([&](Listener& listener) {
    alignments = regard::align(answered, options, learnt_from, &listener, &kWording);
  });
  return to_python(alignments);
}

nb::object draw(const Model& model, const nb::bytes& source, const nb::list& flags) {
  const std::string line = string_of(source);
  const Options options = options_of(flags).set("attention-weights", "true");
  return to_python(without_gil([&] { return to_svg(model.translate(line, options)); }));
}

nb::object run(const nb::bytes& command, const nb::list& flags, nb::handle note, nb::handle warn,
               nb::handle progress) {
  const Command& found = find_command(view_of(command));
  const Options options = options_of(flags);
  return to_python(PythonListener(note, warn, progress).run([&](Listener& listener) {
    found.run(options, listener);
  }));
}

nb::object train_model(nb::handle pairs, nb::handle valid, const nb::list& flags, nb::handle note,
                       nb::handle warn, nb::handle progress) {
  const auto for_training = vector_of(pairs, training_pair_of);
  const auto for_validation = vector_of(valid, training_pair_of);
  const Options options = options_of(flags);
  TrainingResult result;
  PythonListener(note, warn, progress).run([&](Listener& listener) {
    result = train(options, listener, for_training, for_validation);
  });
  return nb::make_tuple(nb::bytes(result.path.data(), result.path.size()),
                        nb::bytes(result.bytes.data(), result.bytes.size()));
}

nb::object evaluate_texts(nb::handle output, nb::handle references, nb::handle source,
                          nb::handle baseline, const nb::list& flags, nb::handle note,
                          nb::handle warn) {
  const TestTexts texts{lines_of(output), vector_of(references, lines_of), lines_of(source),
                        lines_of(baseline)};
  const Options options = options_of(flags);
  std::vector<MetricScore> scores;
  PythonListener(note, warn, nb::none()).run([&](Listener& listener) {
    scores = evaluate(texts, options, listener);
  });
  return to_python(scores);
}

void define(nb::module_& module) {
  using namespace nb::literals;
  // A daemon thread may rightly hold a model at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  module.attr("version") = to_python(version());
  nb::class_<Model>(module, "Model")
      .def("info", &info_of)
      .def("translate", translate)
      .def("translate_file", translate_file)
      .def("caption", caption)
      .def("score", score)
      .def("align", align, "pairs"_a, "flags"_a, "reverse"_a.none())
      .def("draw", draw);
  module.attr("most_text_bytes") = kMostTextBytes;
  module.def("train", train_model, "pairs"_a, "valid"_a, "flags"_a, "note"_a, "warn"_a,
             "progress"_a.none());
  module.def("align", learn_links, "pairs"_a, "train"_a, "flags"_a, "note"_a, "warn"_a,
             "progress"_a.none());
  module.def("evaluate", evaluate_texts);
  module.def("load", load);
  module.def("ensemble", ensemble);
  module.def("run", run, "command"_a, "flags"_a, "note"_a, "warn"_a, "progress"_a.none());
}

}  // namespace
}  // namespace regard::python

NB_MODULE(_native, module) { regard::python::define(module); }
