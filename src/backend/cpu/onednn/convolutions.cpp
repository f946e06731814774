// A frozen image network on oneDNN. Each thread takes whole pictures, so a picture's features do
// not depend on the others or on the number of threads.
#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>
#include <map>
#include <memory>

#include "backend/cpu/cpu.h"
#include "backend/cpu/onednn/loan.h"
#include "backend/cpu/team.h"
#include "tensor/buffer.h"

namespace regard {
namespace {

using Layout = dnnl::memory::desc;
using Order = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

constexpr auto kInference = dnnl::prop_kind::forward_inference;

dnnl::primitive_attr attributes_of(const ImageStep& step) {
  dnnl::post_ops after;
  if (step.adds) after.append_sum();
#if DNNL_VERSION_MAJOR >= 3
  if (step.rectifies) after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  if (step.rectifies) after.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_post_ops(after);
  return attributes;
}

class OneDnnImageNetwork final : public ImageNetwork {
 public:
  OneDnnImageNetwork(std::span<const ImageStep> steps, int side, bool bf16)
      : type_(bf16 ? Type::bf16 : Type::f32) {
    const cpu::Loan alone(team_, false);
    std::map<int, std::pair<int, int>> shapes{{0, {side, 3}}};  // each map's width and channels
    picture_ = map_of(shapes[0], type_);
    map_bytes_ = picture_.get_size();
    for (const ImageStep& step : steps) {
      const auto [in_side, channels] = shapes[step.from];
      shapes[step.to] = {step.side_after(in_side), step.weight ? step.weight.rows : channels};
      Layer& layer = layers_.emplace_back(Layer{
          step.from, step.to, map_of(shapes[step.from], type_), map_of(shapes[step.to], type_)});
      if (step.weight) {
        prepare_convolution(layer, step, channels);
      } else {
        prepare_pooling(layer, step);
      }
      map_bytes_ = std::max(map_bytes_, layer.out.get_size());
      scratchpad_bytes_ = std::max(scratchpad_bytes_, layer.scratchpad.get_size());
    }
    map_bytes_ = round_up<size_t>(map_bytes_, kCacheLine);
    maps_ = shapes.rbegin()->first + 1;
    given_ = map_of({side, 3}, Type::f32);
    features_ = map_of(shapes[steps.back().to], Type::f32);
  }

  std::vector<float> run(std::span<const float> picture,
                         std::vector<std::byte>& scratch) const override {
    const cpu::Loan alone(team_, false);
    scratch.resize(maps_ * map_bytes_ + scratchpad_bytes_ + kCacheLine);
    std::byte* start = scratch.data() + (-reinterpret_cast<uintptr_t>(scratch.data()) % kCacheLine);
    const auto map = [&](const Layout& layout, int number) {
      return dnnl::memory(layout, engine_, start + number * map_bytes_);
    };
    dnnl::stream stream(engine_);
    convert(stream, {given_, engine_, const_cast<float*>(picture.data())}, map(picture_, 0));
    for (const Layer& layer : layers_) {
      std::unordered_map<int, dnnl::memory> arguments = layer.constants;
      arguments.insert({{DNNL_ARG_SRC, map(layer.in, layer.from)},
                        {DNNL_ARG_DST, map(layer.out, layer.to)},
                        {DNNL_ARG_SCRATCHPAD, map(layer.scratchpad, maps_)}});
      layer.primitive.execute(stream, arguments);
    }
    std::vector<float> features(features_.get_size() / sizeof(float));
    convert(stream, map(layers_.back().out, layers_.back().to),
            {features_, engine_, features.data()});
    return features;
  }

 private:
  struct Layer {
    int from, to;
    Layout in, out, scratchpad;
    dnnl::primitive primitive;
    std::unordered_map<int, dnnl::memory> constants;
  };

  static Layout map_of(std::pair<int, int> shape, Type type) {
    return {{1, shape.second, shape.first, shape.first}, type, Order::nhwc};
  }

  static void convert(dnnl::stream& stream, dnnl::memory from, dnnl::memory to) {
    dnnl::reorder(from, to).execute(stream, from, to);
    stream.wait();
  }

  void prepare_convolution(Layer& layer, const ImageStep& step, int channels) const {
    const dnnl::memory::dims shape{step.weight.rows, channels, step.kernel, step.kernel};
    const dnnl::memory::dims stride(2, step.stride);
    const dnnl::memory::dims padding(2, step.kernel / 2);
    const Layout weights(shape, type_, Order::any);
    const Layout bias({step.weight.rows}, Type::f32, Order::a);
    constexpr auto kDirect = dnnl::algorithm::convolution_direct;
#if DNNL_VERSION_MAJOR >= 3
    const dnnl::convolution_forward::primitive_desc plan(engine_, kInference, kDirect, layer.in,
                                                         weights, bias, layer.out, stride, padding,
                                                         padding, attributes_of(step));
#else
    const dnnl::convolution_forward::primitive_desc plan(
        {kInference, kDirect, layer.in, weights, bias, layer.out, stride, padding, padding},
        attributes_of(step), engine_);
#endif
    layer.primitive = dnnl::convolution_forward(plan);
    layer.scratchpad = plan.scratchpad_desc();
    layer.constants = {{DNNL_ARG_WEIGHTS, {plan.weights_desc(), engine_}},
                       {DNNL_ARG_BIAS, {bias, engine_}}};
    dnnl::stream stream(engine_);
    convert(stream, {{shape, Type::f32, Order::oihw}, engine_, step.weight.data},
            layer.constants[DNNL_ARG_WEIGHTS]);
    convert(stream, {bias, engine_, step.bias.data}, layer.constants[DNNL_ARG_BIAS]);
  }

  void prepare_pooling(Layer& layer, const ImageStep& step) const {
    const dnnl::memory::dims kernel(2, step.kernel);
    const dnnl::memory::dims stride(2, step.stride);
    const dnnl::memory::dims padding(2, step.kernel / 2);
    constexpr auto kLargest = dnnl::algorithm::pooling_max;
#if DNNL_VERSION_MAJOR >= 3
    const dnnl::pooling_forward::primitive_desc plan(engine_, kInference, kLargest, layer.in,
                                                     layer.out, stride, kernel, {0, 0}, padding,
                                                     padding, attributes_of(step));
#else
    const dnnl::pooling_forward::primitive_desc plan(
        {kInference, kLargest, layer.in, layer.out, stride, kernel, padding, padding},
        attributes_of(step), engine_);
#endif
    layer.primitive = dnnl::pooling_forward(plan);
    layer.scratchpad = plan.scratchpad_desc();
  }

  cpu::Team team_{1};
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  Type type_;
  Layout given_, picture_, features_;
  std::vector<Layer> layers_;
  int maps_ = 0;
  size_t map_bytes_ = 0, scratchpad_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ImageNetwork> make_cpu_image_network(std::span<const ImageStep> steps, int side,
                                                     bool bf16) {
  return std::make_unique<OneDnnImageNetwork>(steps, side, bf16);
}

}  // namespace regard
